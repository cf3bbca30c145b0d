import numpy as np
from op_suite import case, float64s, floats, ints, lod, positives, reference


@reference("batch_norm")
def batch_norm(
    X,
    Scale,
    Bias,
    Mean,
    Variance,
    MomentumTensor=None,
    is_test=False,
    momentum=0.9,
    epsilon=1e-5,
    data_layout="NCHW",
    use_global_stats=False,
    trainable_statistics=False,
):
    axis = -1 if data_layout == "NHWC" else 1
    x = np.moveaxis(X, axis, -1)
    rows = x.reshape(-1, x.shape[-1])
    outputs = {"Y": X, "MeanOut": Mean, "VarianceOut": Variance}
    mean, variance = Mean, Variance
    if not use_global_stats and (trainable_statistics or not is_test):
        if len(rows) <= 1:
            return outputs
        mean, variance = rows.mean(0), rows.var(0)
        momentum = momentum if MomentumTensor is None else MomentumTensor
        outputs = {
            "MeanOut": momentum * Mean + (1 - momentum) * mean,
            "VarianceOut": momentum * Variance + (1 - momentum) * variance,
            "SavedMean": mean,
            "SavedVariance": (variance + epsilon) ** -0.5,
        }
    y = (x - mean) / np.sqrt(variance + epsilon) * Scale + Bias
    return outputs | {"Y": np.moveaxis(y, -1, axis)}


def normalize(x, channels, **attrs):
    vectors = {slot: floats(channels) for slot in ("Scale", "Bias", "Mean")}
    return case("batch_norm", X=x, **vectors, Variance=positives(channels), **attrs)


for channels in (1, 7, 8, 9, 15, 16, 17, 24, 25, 31, 32, 33, 70):
    normalize(floats(3, channels, 5, 3), channels)
for channels in (3, 16, 33):
    normalize(floats(2, 3, 5, channels), channels, data_layout="NHWC", momentum=0.5, epsilon=0.01)
    normalize(floats(2, channels, 3, 5), channels, is_test=True)
    normalize(floats(11, channels), channels)
normalize(floats(4, 3, 5), 3)
normalize(floats(2, 3, 2, 3, 2), 3)
normalize(floats(1, 3, 4, 4), 3)
normalize(floats(3, 3, 3, 3), 3)
normalize(floats(4, 5, 3), 3, data_layout="NHWC", use_global_stats=True)
normalize(floats(4, 3, 5), 3, is_test=True, trainable_statistics=True)
normalize(floats(4, 3, 5), 3, MomentumTensor=float64s(0.25))
normalize(floats(1, 3), 3)
normalize(floats(1, 3, 1, 1), 3, is_test=True)
normalize(floats(0, 3), 3).no_gradient()
normalize(lod(floats(5, 3), [[2, 3]]), 3).lod(Y=[[2, 3]])
normalize(floats(4, 3, 5), 5).raises(ValueError, "5 elements, but X has 3")
normalize(floats(4), 4).raises(ValueError, "channel axis")
normalize(ints(4, 3), 3).raises(TypeError, "int64")


@reference("layer_norm")
def layer_norm(X, Scale=1, Bias=0, epsilon=1e-5, begin_norm_axis=1):
    rows = X.reshape(np.prod(X.shape[:begin_norm_axis]), -1)
    mean, variance = rows.mean(1), rows.var(1)
    y = (rows - mean[:, None]) / np.sqrt(variance[:, None] + epsilon) * Scale + Bias
    return {"Y": y.reshape(X.shape), "Mean": mean, "Variance": variance}


for width in (7, 8, 9, 16, 17, 31, 33, 130):
    case("layer_norm", X=floats(5, width), Scale=floats(width), Bias=floats(width))
case("layer_norm", X=floats(2, 3, 4), Scale=floats(12), Bias=floats(12))
case("layer_norm", X=floats(2, 3, 4), Scale=floats(4), begin_norm_axis=2, epsilon=0.1)
case("layer_norm", X=floats(2, 3, 2, 2), Bias=floats(4), begin_norm_axis=2)
case("layer_norm", X=floats(3, 1), epsilon=0.1)
case("layer_norm", X=lod(floats(3, 4), [[1, 2]])).lod(Y=[[1, 2]])
case("layer_norm", X=floats(2, 3, 4), Scale=floats(4)).raises(ValueError, "4 elements.*12")
case("layer_norm", X=floats(2, 3), begin_norm_axis=2).raises(ValueError, "begin_norm_axis is 2")


@reference("norm")
def norm(X, axis, epsilon=1e-10):
    length = np.sqrt((X**2).sum(axis, keepdims=True) + epsilon)
    return {"Out": X / length, "Norm": length}


case("norm", X=floats(3, 17), axis=1)
case("norm", X=floats(4, 3, 2), axis=0, epsilon=0.5)
case("norm", X=floats(2, 5, 3), axis=-2)
case("norm", X=np.zeros((2, 3)), axis=1, epsilon=0.01)
case("norm", X=floats(2, 3), axis=2).raises(ValueError, "axis")
