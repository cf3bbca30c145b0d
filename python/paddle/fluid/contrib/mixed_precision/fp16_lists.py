"""Which ops run in half precision."""

from collections.abc import Collection

from paddle.fluid.framework import as_list, name_of

__all__ = ["AutoMixedPrecisionLists"]

_WHITE = "conv2d matmul mul"
_GRAY = """
    batch_norm concat dropout elementwise_add elementwise_div elementwise_max elementwise_min
    elementwise_mul elementwise_sub flatten2 gather leaky_relu pool2d relu relu6 reshape2 scale
    sigmoid sign slice split squeeze2 stack tanh top_k transpose2 unsqueeze2 unstack
"""
_BLACK = """
    cross_entropy cross_entropy2 exp log mean sigmoid_cross_entropy_with_logits softmax
    softmax_with_cross_entropy square sum
"""


class AutoMixedPrecisionLists:
    """White op types run in half precision, and gray ones when their inputs already do.

    Black ones and all others stay float32, as does any op that uses one of `black_varnames`.
    """

    def __init__(
        self,
        custom_white_list: Collection[str] | None = None,
        custom_black_list: Collection[str] | None = None,
        custom_black_varnames: Collection[str] | None = None,
    ) -> None:
        white, black = set(as_list(custom_white_list)), set(as_list(custom_black_list))
        if both := white & black:
            raise ValueError(f"custom_white_list and custom_black_list both have {sorted(both)}.")
        self.white_list = (set(_WHITE.split()) - black) | white
        self.gray_list = set(_GRAY.split()) - black - white
        self.black_list = (set(_BLACK.split()) - white) | black
        self.black_varnames = {name_of(var) for var in as_list(custom_black_varnames)}
