import numpy as np
from op_suite import case, floats, int32s, ints, lod, reference, sequences_of


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


ACTIVATIONS = {
    "identity": lambda x: x,
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
}


def recur(given, initial, is_reverse, step):
    """The states after each row, for one sequence at a time."""
    order = slice(None, None, -1 if is_reverse else 1)
    history = []
    for i, rows in enumerate(sequences_of(given["Input"])):
        states = [state[i] for state in initial]
        history += [(states := step(row, *states)) for row in rows[order]][order]
    return [
        np.reshape([states[k] for states in history], (-1, state.shape[1]))
        for k, state in enumerate(initial)
    ]


def or_zeros(state, given, width):
    return np.zeros((len(given["Input"].lengths[-1]), width)) if state is None else state


@reference("lstm", "lstmp")
def lstm(
    Input, Weight, Bias, given, H0=None, C0=None, ProjWeight=None, use_peepholes=True,
    is_reverse=False, gate_activation="sigmoid", cell_activation="tanh",
    candidate_activation="tanh", proj_activation="tanh", cell_clip=0.0, proj_clip=0.0,
):  # fmt: skip
    width = Input.shape[1] // 4
    gate = ACTIVATIONS[gate_activation]
    peep_i, peep_f, peep_o = Bias[0, 4 * width :].reshape(3, -1) if use_peepholes else (0, 0, 0)

    def clip(x, bound):
        return np.clip(x, -bound, bound) if bound else x

    def step(x, h, c):
        g, i, f, o = np.split(x + h @ Weight + Bias[0, : 4 * width], 4)
        c = ACTIVATIONS[candidate_activation](g) * gate(i + c * peep_i) + c * gate(f + c * peep_f)
        c = clip(c, cell_clip)
        h = gate(o + c * peep_o) * ACTIVATIONS[cell_activation](c)
        if ProjWeight is not None:
            h = clip(ACTIVATIONS[proj_activation](h @ ProjWeight), proj_clip)
        return h, c

    initial = [or_zeros(H0, given, len(Weight)), or_zeros(C0, given, width)]
    hidden, cell = recur(given, initial, is_reverse, step)
    return {"Hidden" if ProjWeight is None else "Projection": hidden, "Cell": cell}


def lstm_case(lengths, op_type="lstm", **arguments):
    x = lod(floats(sum(lengths[-1]), 12), lengths)
    return case(op_type, **{"Input": x, "Weight": floats(3, 12), "Bias": floats(1, 21)} | arguments)


RAGGED = [[2, 0, 4, 2, 1]]
lstm_case(RAGGED, H0=floats(5, 3), C0=floats(5, 3)).lod(Hidden=RAGGED, Cell=RAGGED)
lstm_case(RAGGED, H0=floats(5, 3), is_reverse=True, use_peepholes=False, Bias=floats(1, 12))
lstm_case([[1, 1], [3, 2]], candidate_activation="relu", cell_activation="sigmoid").lod(
    Hidden=[[1, 1], [3, 2]]
)
lstm_case([[3]], gate_activation="tanh", cell_activation="identity")
lstm_case([[0, 0]], C0=floats(2, 3))
lstm_case([[3]], H0=floats(2, 3)).raises(ValueError, r"H0.* \[1, 3\], not \[2, 3\]")
lstm_case([[3]], use_peepholes=False).raises(ValueError, r"Bias must have shape \[1, 12\]")
lstm_case([[3]], Input=floats(3, 12)).raises(ValueError, "'Input.0' has no LoD")
lstm_case([[3]], Input=lod(floats(3, 7), [[3]])).raises(ValueError, r"4 \* size")
PROJECTED = {"Weight": floats(2, 12), "ProjWeight": floats(3, 2)}
lstm_case(RAGGED, "lstmp", **PROJECTED, H0=floats(5, 2), C0=floats(5, 3)).lod(Projection=RAGGED)
lstm_case(RAGGED, "lstmp", **PROJECTED, proj_activation="identity", cell_clip=0.4, proj_clip=0.1)


@reference("lstm_unit")
def lstm_unit(X, C_prev, forget_bias=0.0):
    i, f, o, g = np.split(X, 4, 1)
    c = C_prev * sigmoid(f + forget_bias) + sigmoid(i) * np.tanh(g)
    return {"C": c, "H": sigmoid(o) * np.tanh(c)}


case("lstm_unit", X=floats(2, 12), C_prev=floats(2, 3), forget_bias=0.5)
case("lstm_unit", X=floats(2, 12), C_prev=floats(1, 3)).raises(ValueError, "C_prev")


def gru_step(x, h, weight, gate, activation, origin_mode):
    width = len(weight)
    for_gates, for_candidate = np.split(weight.ravel(), [2 * width * width])
    sums = x[..., : 2 * width] + h @ for_gates.reshape(width, -1)
    update, reset = np.split(ACTIVATIONS[gate](sums), 2, -1)
    new = ACTIVATIONS[activation](
        x[..., 2 * width :] + reset * h @ for_candidate.reshape(width, -1)
    )
    return update * h + (1 - update) * new if origin_mode else (1 - update) * h + update * new


@reference("gru")
def gru(
    Input, Weight, given, H0=None, Bias=0, activation="tanh", gate_activation="sigmoid",
    is_reverse=False, origin_mode=False,
):  # fmt: skip
    def step(x, h):
        return [gru_step(x + np.ravel(Bias), h, Weight, gate_activation, activation, origin_mode)]

    return recur(given, [or_zeros(H0, given, len(Weight))], is_reverse, step)[0]


@reference("gru_unit")
def gru_unit(Input, HiddenPrev, Weight, Bias=0, activation=2, gate_activation=1, origin_mode=False):
    names = list(ACTIVATIONS)
    return gru_step(
        Input + Bias, HiddenPrev, Weight, names[gate_activation], names[activation], origin_mode
    )


GRU = {"Input": lod(floats(9, 9), RAGGED), "Weight": floats(3, 9)}
case("gru", **GRU, H0=floats(5, 3), Bias=floats(1, 9)).lod(Hidden=RAGGED)
case("gru", **GRU, is_reverse=True, origin_mode=True, activation="relu")
case("gru", **GRU | {"Weight": floats(3, 3)}).raises(ValueError, r"Weight must have shape \[3, 9\]")
UNIT = {"Input": floats(2, 9), "HiddenPrev": floats(2, 3), "Weight": floats(3, 9)}
case("gru_unit", **UNIT, Bias=floats(1, 9))
case("gru_unit", **UNIT, activation=0, gate_activation=2, origin_mode=True)
case("gru_unit", **UNIT, activation=4).raises(ValueError, "activation must be")


def stack_step(mode, x, from_h, h, c=None):
    if mode == "LSTM":
        i, f, g, o = np.split(x + from_h, 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        return sigmoid(o) * np.tanh(c), c
    if mode == "GRU":
        (xr, xu, xc), (hr, hu, hc) = np.split(x, 3), np.split(from_h, 3)
        update = sigmoid(xu + hu)
        return [update * h + (1 - update) * np.tanh(xc + sigmoid(xr + hr) * hc)]
    return [ACTIVATIONS[mode[4:].lower()](x + from_h)]


@reference("rnn")
def rnn(
    Input, PreState, WeightList, hidden_size, mode="LSTM", SequenceLength=None, num_layers=1,
    is_bidirec=False, dropout_prob=0.0, is_test=False,
):  # fmt: skip
    ways, x = 1 + is_bidirec, Input
    lengths = [len(x)] * x.shape[1] if SequenceLength is None else SequenceLength
    matrices, biases = WeightList[: len(WeightList) // 2], WeightList[len(WeightList) // 2 :]
    for layer in range(num_layers):
        x = x * (layer == 0 or is_test or dropout_prob < 1)
        out = np.zeros((*x.shape[:2], ways, hidden_size))
        for way, i in np.ndindex(ways, len(lengths)):
            cell = layer * ways + way
            (w, u), (b, c) = matrices[2 * cell :][:2], biases[2 * cell :][:2]
            for t in range(lengths[i])[:: -1 if way else 1]:
                old = [state[cell, i] for state in PreState]
                for state, new in zip(
                    PreState, stack_step(mode, w @ x[t, i] + b, u @ old[0] + c, *old)
                ):
                    state[cell, i] = new
                out[t, i, way] = PreState[0][cell, i]
        x = out.reshape(*x.shape[:2], -1)
    return {"Out": x, "State": PreState}


def weight_shapes(gates, layers, ways):
    """For inputs of width 3 and states of width 2."""
    inputs = [3] * ways + [2 * ways] * ways * (layers - 1)
    return [(2 * gates, n) for size in inputs for n in (size, 2)] + [(2 * gates,)] * 2 * len(inputs)


def stack(mode, layers=1, ways=1, **arguments):
    gates, states = {"LSTM": (4, 2), "GRU": (3, 1)}.get(mode, (1, 1))
    inputs = {
        "Input": floats(3, 3, 3),
        "PreState": [floats(layers * ways, 3, 2) for _ in range(states)],
        "WeightList": [floats(*shape) for shape in weight_shapes(gates, layers, ways)],
    }
    attrs = {"mode": mode, "hidden_size": 2, "num_layers": layers, "is_bidirec": ways == 2}
    return case("rnn", **inputs | attrs | arguments).outputs(State=states)


stack("LSTM", 2, 2, SequenceLength=int32s(2, 0, 3))
stack("GRU", 1, 2)
stack("RNN_TANH", 2, dropout_prob=1.0)
stack("RNN_RELU", 2, dropout_prob=0.5, is_test=True)
stack("GRU", SequenceLength=int32s(1, 4, 1)).raises(ValueError, "length 4")
stack("GRU", hidden_size=3).raises(ValueError, r"WeightList\[0\] must have shape \[9, 3\]")
stack("GRU", Input=ints(3, 3, 3)).raises(TypeError, "floating")


@reference("cudnn_lstm")
def cudnn_lstm(Input, InitH, InitC, W, hidden_size, num_layers):
    shapes = weight_shapes(4, num_layers, 1)
    parts = np.split(W, np.cumsum([np.prod(shape) for shape in shapes]))
    weights = [part.reshape(shape) for part, shape in zip(parts, shapes)]
    out = rnn(Input, [InitH, InitC], weights, hidden_size, num_layers=num_layers)["Out"]
    return {"Out": out, "last_h": InitH, "last_c": InitC}


CUDNN = {"Input": floats(4, 2, 3), "InitH": floats(2, 2, 2), "InitC": floats(2, 2, 2)}
case("cudnn_lstm", **CUDNN, W=floats(104), hidden_size=2, num_layers=2)
case("cudnn_lstm", **CUDNN, W=floats(100), hidden_size=2, num_layers=2).raises(ValueError, "104")
case("cudnn_lstm", **CUDNN, W=floats(1), num_layers=2**31 - 1).raises(ValueError, "at most 1024")
