import numpy as np
from op_suite import Sample, case, floats, int32s, ints, lod, reference


@reference("dropout")
def dropout(
    X, actual, dropout_prob=0.5, is_test=False, dropout_implementation="downgrade_in_infer", **seed
):
    kept = 1 - dropout_prob
    upscale = dropout_implementation == "upscale_in_train"
    if is_test:
        return X if upscale else X * kept
    outputs = {"Out": np.where(actual["Mask"], X / kept if upscale else X, 0)}
    if X.size >= 1000:
        outputs["Mask"] = Sample(X.shape, np.uint8, kept, np.sqrt(kept * dropout_prob), 0, 1)
    return outputs


for mode in ("downgrade_in_infer", "upscale_in_train"):
    fixed = {"dropout_implementation": mode, "fix_seed": True}
    for rate in (0.0, 0.1, 0.75, 1.0):
        case("dropout", X=floats(67, 61), dropout_prob=rate, seed=7, **fixed)
    case("dropout", X=floats(3, 5), dropout_prob=0.3, is_test=True, dropout_implementation=mode)
case("dropout", X=floats(9, 11, 13), fix_seed=True)
case("dropout", X=floats(33, 35), Seed=int32s(3))
case("dropout", X=lod(floats(3, 2), [[2, 1]]), fix_seed=True).lod(Out=[[2, 1]])
case("dropout", X=floats(3), dropout_prob=1.5).raises(ValueError, r"1.5, but must lie in \[0, 1\]")
case("dropout", X=floats(3), dropout_implementation="upscale").raises(
    ValueError, "upscale_in_train"
)
case("dropout", X=ints(3)).raises(TypeError, "int64")
