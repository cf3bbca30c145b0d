"""Layers that bring their input to a standard scale."""

from paddle.fluid.framework import Variable, VarType
from paddle.fluid.initializer import Constant
from paddle.fluid.layer_helper import LayerHelper, apply_op
from paddle.fluid.layers.dense import feature_count
from paddle.fluid.param_attr import ParamAttr, ParamAttrLike

__all__ = ["batch_norm", "l2_normalize", "layer_norm"]


def batch_norm(
    input: Variable,
    act: str | None = None,
    is_test: bool = False,
    momentum: float | Variable = 0.9,
    epsilon: float = 1e-05,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    data_layout: str = "NCHW",
    in_place: bool = False,
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    use_global_stats: bool = False,
) -> Variable:
    """Normalizes each channel over the batch, and applies a scale, a bias and `act`.

    Training sets `running = momentum * running + (1 - momentum) * batch` for the mean and the
    variance. With `is_test` or `use_global_stats`, the running ones are used, and stay as they are.
    """
    if param_attr is False or bias_attr is False:
        raise ValueError(
            "batch_norm always has a scale and a bias. To fix one, pass ParamAttr(trainable=False)."
        )
    helper = LayerHelper("batch_norm", act=act, name=name)
    axis = len(input.shape) - 1 if data_layout == "NHWC" else 1
    shape = [feature_count(input, axis, axis + 1)]
    dtype = VarType.FP32 if input.dtype == VarType.FP16 else input.dtype

    def statistic(name: str | None, start: float) -> Variable | None:
        attr = ParamAttr(name, trainable=False, do_model_average=do_model_average_for_mean_and_var)
        return helper.create_parameter(
            attr, shape, dtype, default_initializer=Constant(start), stop_gradient=True
        )

    inputs = {
        "X": input,
        "Scale": helper.create_parameter(param_attr, shape, dtype, default_initializer=Constant(1)),
        "Bias": helper.create_parameter(bias_attr, shape, dtype, is_bias=True),
        "Mean": statistic(moving_mean_name, 0.0),
        "Variance": statistic(moving_variance_name, 1.0),
        "MomentumTensor": momentum if isinstance(momentum, Variable) else None,
    }
    outputs = {
        "MeanOut": inputs["Mean"],
        "VarianceOut": inputs["Variance"],
        "SavedMean": helper.create_variable_for_type_inference(stop_gradient=True),
        "SavedVariance": helper.create_variable_for_type_inference(stop_gradient=True),
    }
    out = input if in_place else helper.create_variable_for_type_inference()
    attrs = {
        "momentum": None if isinstance(momentum, Variable) else momentum,
        "epsilon": epsilon,
        "is_test": is_test,
        "data_layout": data_layout,
        "use_global_stats": use_global_stats,
    }
    helper.append_op("batch_norm", inputs, {"Y": out, **outputs}, attrs)
    return helper.append_activation(out)


def layer_norm(
    input: Variable,
    scale: bool = True,
    shift: bool = True,
    begin_norm_axis: int = 1,
    epsilon: float = 1e-05,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    act: str | None = None,
    name: str | None = None,
) -> Variable:
    """Normalizes each sample over all axes from `begin_norm_axis` on."""
    helper = LayerHelper("layer_norm", act=act, name=name)
    inputs: dict[str, Variable | None] = {"X": input}
    if scale:
        shape = [feature_count(input, begin_norm_axis)]
        inputs["Scale"] = helper.create_parameter(
            param_attr, shape, input.dtype, default_initializer=Constant(1)
        )
    if shift:
        shape = [feature_count(input, begin_norm_axis)]
        inputs["Bias"] = helper.create_parameter(bias_attr, shape, input.dtype, is_bias=True)
    outputs = {
        "Mean": helper.create_variable_for_type_inference(stop_gradient=True),
        "Variance": helper.create_variable_for_type_inference(stop_gradient=True),
        "Y": helper.create_variable_for_type_inference(),
    }
    attrs = {"epsilon": epsilon, "begin_norm_axis": begin_norm_axis}
    helper.append_op("layer_norm", inputs, outputs, attrs)
    return helper.append_activation(outputs["Y"])


def l2_normalize(
    x: Variable, axis: int | None, epsilon: float = 1e-12, name: str | None = None
) -> Variable:
    """`x / sqrt(sum(x ** 2) + epsilon)`, the sum running along `axis`."""
    attrs = {"axis": 0 if len(x.shape) == 1 else 1 if axis is None else axis, "epsilon": epsilon}
    outputs = ("Out", "Norm")
    return apply_op("norm", {"X": x}, attrs, outputs=outputs, name=name, layer="l2_normalize")[0]
