import numpy as np
from op_suite import case, floats, lod, reference


@reference("fc")
def fc(Input, W, Bias=0, in_num_col_dims=1, activation_type="", padding_weights=False):
    weight = W[:-4, :-4] if padding_weights else W
    y = Input.reshape(*Input.shape[:in_num_col_dims], -1) @ weight + np.ravel(Bias)
    return np.maximum(y, 0) if activation_type == "relu" else y


case("fc", Input=floats(3, 2, 4), W=floats(8, 5))
case("fc", Input=floats(2, 3, 4), W=floats(4, 5), Bias=floats(1, 5), in_num_col_dims=2)
case("fc", Input=floats(13, 19), W=floats(19, 33), Bias=floats(33), activation_type="relu")
case("fc", Input=floats(3, 4), W=floats(8, 9), Bias=floats(5), padding_weights=True)
case("fc", Input=lod(floats(3, 4), [[2, 1]]), W=floats(4, 2)).lod(Out=[[2, 1]])
case("fc", Input=floats(3, 4), W=floats(5, 2)).raises(ValueError, "4.*5")
case("fc", Input=floats(3, 4), W=floats(4, 2), in_num_col_dims=2).raises(ValueError, "in_num_col")
