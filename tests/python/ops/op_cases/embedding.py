import numpy as np
from op_suite import case, floats, int64s, ints, lod, reference


@reference("lookup_table_v2")
def lookup_table_v2(W, Ids, padding_idx=-1, is_sparse=False):
    return np.where((Ids == padding_idx)[..., None], 0, W[Ids])


@reference("lookup_table")
def lookup_table(W, Ids, **attrs):
    return lookup_table_v2(W, Ids.squeeze(-1), **attrs)


for op_type, tail in (("lookup_table", (1,)), ("lookup_table_v2", ())):
    some = int64s(3, 0, 3, 2, 4).reshape(5, *tail)
    for is_sparse in (False, True):
        case(op_type, W=floats(10, 17), Ids=ints(23, *tail), is_sparse=is_sparse)
        case(op_type, W=floats(10, 3), Ids=ints(2, 4, *tail, dtype=np.int32), is_sparse=is_sparse)
        case(op_type, W=floats(5, 3), Ids=some, padding_idx=3, is_sparse=is_sparse)
        case(op_type, W=floats(5, 3), Ids=some * 0, padding_idx=0, is_sparse=is_sparse)
        case(op_type, W=floats(5, 3), Ids=some[:0], is_sparse=is_sparse)
    case(op_type, W=floats(5, 3), Ids=lod(some, [[2, 3]])).lod(Out=[[2, 3]])
    case(op_type, W=floats(4, 3), Ids=some).raises(ValueError, r"'W.0': id 4 .*outside \[0, 4\)")
    case(op_type, W=floats(5, 3), Ids=some - 1).raises(ValueError, "'W.0': id -1 ")
    case(op_type, W=floats(5, 3), Ids=some * 1.0).raises(TypeError, "Ids")
    case(op_type, W=floats(5), Ids=some).raises(ValueError, r"W has shape \[5\]")

case("lookup_table_v2", W=floats(10, 3), Ids=ints(4, 1))
case("lookup_table", W=floats(10, 3), Ids=ints(4, 2)).raises(ValueError, "fluid.embedding")
