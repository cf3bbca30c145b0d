from op_suite import case, floats, ints, reference

reference("shard_rows")(lambda X, first, count, step=1: X[first::step][:count])
case("shard_rows", X=floats(7, 3), first=2, count=4)
case("shard_rows", X=floats(7, 2, 2), first=1, count=2, step=3)
case("shard_rows", X=ints(5), first=4, count=1, step=9)
case("shard_rows", X=floats(7, 3), first=1, count=3, step=3).raises(ValueError, "no 3 rows")
case("shard_rows", X=floats(7), first=0, count=2**62 + 1, step=4).raises(ValueError, "too large")
