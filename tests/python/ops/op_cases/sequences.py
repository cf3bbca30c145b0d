import numpy as np
from op_suite import case, floats, ints, lod, reference

POOLS = {
    "AVERAGE": lambda rows: rows.mean(0),
    "SUM": lambda rows: rows.sum(0),
    "SQRT": lambda rows: rows.sum(0) / len(rows) ** 0.5,
    "MAX": lambda rows: rows.max(0),
    "FIRST": lambda rows: rows[0],
    "LAST": lambda rows: rows[-1],
}


@reference("sequence_pool")
def sequence_pool(X, given, pooltype="AVERAGE", pad_value=0.0):
    lengths = given["X"].lengths[-1]
    out = np.full((len(lengths), *X.shape[1:]), pad_value)
    index = np.full(out.shape, -1, np.int32)
    for i, (end, length) in enumerate(zip(np.cumsum(lengths), lengths)):
        if length:
            out[i] = POOLS[pooltype](X[end - length : end])
            index[i] = X[end - length : end].argmax(0) + end - length
    return {"Out": out, "MaxIndex": index} if pooltype == "MAX" else out


def pool(x, lengths, **attrs):
    # The number of sequences is not declared.
    return case("sequence_pool", X=lod(x, lengths), **attrs).dynamic_shape()


pool(floats(4, 2), [[1, 3]]).lod(Out=[])
for kind in POOLS:
    pool(floats(6, 3), [[0, 2, 0, 0, 1, 3, 0]], pooltype=kind, pad_value=-2.5)
    pool(floats(6, 2, 3), [[2, 0, 1], [1, 0, 5]], pooltype=kind).lod(Out=[[2, 0, 1]])
    pool(floats(0, 2), [[0, 0]], pooltype=kind, pad_value=1.0).no_gradient()
pool(floats(62, high=-1, low=-9), [[1, 25, 0, 5, 6, 4, 21]], pooltype="MAX")
pool(np.array([[1.0, 2], [1, 3], [0, 3], [1, 3]]), [[3, 1]], pooltype="MAX").gradients(
    X=[[1, 0], [0, 1], [0, 0], [1, 1]]
)
pool(np.array([1, np.nan, 2, -np.inf, 5, np.inf]), [[3, 1, 2]], pooltype="MAX").no_gradient()
pool(floats(2, 2), [[2]], pooltype="MIN").raises(ValueError, "MIN.*AVERAGE")
pool(ints(2, 2), [[2]]).raises(TypeError, "floating")
case("sequence_pool", X=floats(2, 2)).raises(ValueError, "'X.0' has no LoD")
