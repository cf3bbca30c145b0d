import numpy as np
from op_suite import case, floats, int32s, ints, lod, reference

reference("is_empty")(lambda X: np.bool_(X.size == 0))
case("is_empty", X=floats(2, 3))
case("is_empty", X=floats(2, 0))
case("is_empty", X=ints(0))

reference("select_input")(lambda X, Mask: X[Mask.item()])
case("select_input", X=[floats(2, 3), floats(2, 3)], Mask=int32s(0))
case("select_input", X=[floats(2, 3), floats(1, 4)], Mask=int32s(1)).dynamic_shape()
case("select_input", X=[ints(2), ints(2), ints(2)], Mask=int32s(2))
case("select_input", X=[lod(floats(3, 1), [[3]]), lod(floats(3, 1), [[2, 1]])], Mask=int32s(1)).lod(
    Out=[[2, 1]]
)
case("select_input", X=[floats(2), floats(2)], Mask=int32s(2)).raises(ValueError, "2")
case("select_input", X=[floats(2), floats(2)], Mask=int32s(-1)).raises(ValueError, "-1")
case("select_input", X=[floats(2), ints(2)], Mask=int32s(0)).raises(TypeError, "int64")
