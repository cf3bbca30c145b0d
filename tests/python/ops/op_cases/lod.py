from op_suite import case, floats, int32s, int64s, lod, reference

reference("lod_reset")(lambda X, Y=None, target_lod=(), append=False: X)
case("lod_reset", X=floats(4, 2), target_lod=[0, 1, 1, 4]).lod(Out=[[1, 0, 3]])
case("lod_reset", X=lod(floats(4, 2), [[2], [3, 1]]), target_lod=[0, 4]).lod(Out=[[4]])
case("lod_reset", X=floats(4, 2), Y=int32s(0, 2, 4), target_lod=[0, 4]).lod(Out=[[2, 2]])
case("lod_reset", X=floats(4, 2), Y=lod(floats(4, 1), [[2], [1, 3]])).lod(Out=[[2], [1, 3]])
case("lod_reset", X=lod(floats(4, 2), [[1, 3]]), Y=int64s(0, 1, 2, 2, 4), append=True).lod(
    Out=[[1, 3], [1, 1, 0, 2]]
)
case("lod_reset", X=floats(4), target_lod=[1, 3]).raises(ValueError, "starts at 1.*not lengths")
case("lod_reset", X=floats(4), target_lod=[0, 3]).raises(ValueError, "ends at 3, but X has 4")
case("lod_reset", X=floats(4), Y=int32s(0, 3, 2, 4)).raises(ValueError, "falls to 2")
case("lod_reset", X=floats(4)).raises(ValueError, "at least 2 offsets")
case("lod_reset", X=floats(4), Y=floats(3)).raises(TypeError, "no LoD")
case("lod_reset", X=floats(4), Y=lod(floats(3), [[3]])).raises(ValueError, "ends at 3")
case("lod_reset", X=lod(floats(4), [[1, 3]]), target_lod=[0, 1, 4], append=True).raises(
    ValueError, "ends at 4, but the new level has 2"
)
