import numpy as np
from op_suite import case, float64s, floats, positives, reference, sparse

RATE = float64s(0.125)


def gradients():
    """A dense gradient, a sparse one that repeats a row, and an empty one."""
    return [floats(5, 19), sparse([3, 0, 3], floats(3, 19), 5), sparse([], floats(0, 19), 5)]


@reference("sgd")
def sgd(Param, Grad, LearningRate):
    return Param - LearningRate * Grad


@reference("momentum")
def momentum(Param, Grad, Velocity, LearningRate, mu, use_nesterov=False):
    velocity = mu * Velocity + Grad
    step = Grad + mu * velocity if use_nesterov else velocity
    return {"ParamOut": Param - LearningRate * step, "VelocityOut": velocity}


@reference("adam")
def adam(
    Param, Grad, LearningRate, Moment1, Moment2, Beta1Pow, Beta2Pow, given,
    Beta1Tensor=None, Beta2Tensor=None, beta1=0.9, beta2=0.999, epsilon=1e-8, lazy_mode=False,
):  # fmt: skip
    beta1 = beta1 if Beta1Tensor is None else Beta1Tensor
    beta2 = beta2 if Beta2Tensor is None else Beta2Tensor
    m = beta1 * Moment1 + (1 - beta1) * Grad
    v = beta2 * Moment2 + (1 - beta2) * Grad**2
    param = Param - LearningRate * np.sqrt(1 - Beta2Pow) / (1 - Beta1Pow) * m / (v**0.5 + epsilon)
    if lazy_mode and given["Grad"].rows is not None:
        absent = ~np.isin(np.arange(len(Param)), given["Grad"].rows)
        m[absent], v[absent], param[absent] = Moment1[absent], Moment2[absent], Param[absent]
    powers = {"Beta1PowOut": Beta1Pow * beta1, "Beta2PowOut": Beta2Pow * beta2}
    return {"ParamOut": param, "Moment1Out": m, "Moment2Out": v, **powers}


@reference("adagrad")
def adagrad(Param, Grad, Moment, LearningRate, epsilon=1e-6):
    moment = Moment + Grad**2
    return {"ParamOut": Param - LearningRate * Grad / (moment**0.5 + epsilon), "MomentOut": moment}


@reference("rmsprop")
def rmsprop(
    Param, Grad, Moment, MeanSquare, MeanGrad, LearningRate,
    epsilon=1e-10, decay=0.9, momentum=0.0, centered=False,
):  # fmt: skip
    square = decay * MeanSquare + (1 - decay) * Grad**2
    mean = decay * MeanGrad + (1 - decay) * Grad if centered else MeanGrad
    variance = square - mean**2 if centered else square
    step = momentum * Moment + LearningRate * Grad / np.sqrt(variance + epsilon)
    averages = {"MeanSquareOut": square, "MeanGradOut": mean}
    return {"ParamOut": Param - step, "MomentOut": step, **averages}


for gradient in gradients():
    shared = {"Param": floats(5, 19), "Grad": gradient, "LearningRate": RATE}
    case("sgd", **shared)

    case("momentum", **shared, Velocity=floats(5, 19), mu=0.9)
    case("momentum", **shared, Velocity=floats(5, 19), mu=0.5, use_nesterov=True)

    state = {"Moment1": floats(5, 19), "Moment2": positives(5, 19)}
    state |= {"Beta1Pow": float64s(0.75), "Beta2Pow": float64s(0.875)}
    case("adam", **shared, **state)
    case("adam", **shared, **state, beta1=0.5, beta2=0.6, epsilon=0.1, lazy_mode=True)
    case("adam", **shared, **state, Beta1Tensor=float64s(0.25), Beta2Tensor=float64s(0.5))

    case("adagrad", **shared, Moment=positives(5, 19))
    case("adagrad", **shared, Moment=np.zeros((5, 19)), epsilon=0.1)

    state = {"Moment": floats(5, 19), "MeanSquare": positives(5, 19), "MeanGrad": floats(5, 19) / 4}
    case("rmsprop", **shared, **state)
    case("rmsprop", **shared, **state, epsilon=0.1, decay=0.5, momentum=0.3, centered=True)

case("sgd", Param=floats(3), Grad=floats(3), LearningRate=RATE.astype("float32"))
case("sgd", Param=floats(3, 2), Grad=floats(1, 2), LearningRate=RATE).raises(ValueError, "shape")
case("sgd", Param=floats(2), Grad=floats(2), LearningRate=floats(2)).raises(ValueError, "one elem")
case("adagrad", Param=floats(2), Grad=floats(2), Moment=floats(1), LearningRate=RATE).raises(
    ValueError, "Moment"
)
