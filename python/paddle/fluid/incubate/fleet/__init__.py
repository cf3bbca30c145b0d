"""Fleet: distributed training behind one object, with parameter servers or collectives."""
