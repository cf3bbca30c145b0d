import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import layers


def test_one_program_pools_batches_of_any_lengths(exe):
    x = fluid.data("x", [None, 3], lod_level=1)
    pools = {
        np.max: layers.sequence_pool(x, "max"),
        np.mean: layers.sequence_pool(x, "Average"),
        lambda rows, axis: rows[0]: layers.sequence_first_step(x),
        lambda rows, axis: rows[-1]: layers.sequence_last_step(x),
    }
    random = np.random.default_rng(0)
    for lengths in [1], [1, 1, 1], [0], [2, 0, 1], [300, 1, 0, 17], [4] * 5, [1]:
        rows = random.normal(size=(sum(lengths), 3)).astype("float32")
        feed = {"x": fluid.create_lod_tensor(rows, [lengths], exe.place)}
        sequences = np.split(rows, np.cumsum(lengths)[:-1])
        for pool, found in zip(pools, exe.run(feed=feed, fetch_list=list(pools.values()))):
            expected = [pool(part, axis=0) if len(part) else np.zeros(3) for part in sequences]
            np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_feed_without_a_lod_is_named(exe):
    pooled = layers.sequence_pool(fluid.data("words", [None, 3], lod_level=1), "sum")
    with pytest.raises(ValueError, match="'words' has no LoD"):
        exe.run(feed={"words": np.ones((2, 3), "float32")}, fetch_list=[pooled])
