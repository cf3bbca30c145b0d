"""What Refluid pays when every batch of the transformer workload has another shape."""

import itertools
import random
import time
from dataclasses import replace
from statistics import median

from tqdm import tqdm

from on_refluid import trainer
from worker import peak_megabytes
from workloads import WORKLOADS, Transformer

TOKENS = 1024


def cost_of_a_new_shape() -> None:
    """Each batch runs twice: the first step meets a new shape, and the second repeats it."""
    step_for, model = trainer(WORKLOADS["transformer"]), Transformer()
    lengths = [(source, source + extra) for source in range(8, 48) for extra in (-1, 1, 3)]
    random.Random(0).shuffle(lengths)
    step_for(model.batch())()
    pairs = []
    for source, target in tqdm(lengths, "new shapes", leave=False):
        step = step_for(model.batch(TOKENS // max(source, target), source, target))
        start = time.perf_counter()
        step()
        middle = time.perf_counter()
        step()
        pairs.append((middle - start, time.perf_counter() - middle))

    new, repeated = (1000 * sum(seconds) / len(pairs) for seconds in zip(*pairs))
    print(
        f"Over {len(pairs)} shapes, a step takes {new:.1f} ms if its shape is new and "
        f"{repeated:.1f} ms if it repeats: {new / repeated - 1:+.1%} in all, and "
        f"{median(a / b for a, b in pairs) - 1:+.1%} in the median.\n"
    )


def memory_over_many_shapes() -> None:
    """A narrow model, so that it ends soon and a leak would stand out."""
    model = Transformer(width=16, words=100)
    step_for = trainer(replace(WORKLOADS["transformer"], loss=model, batch=model.batch))
    shapes = list(itertools.product(range(1, 17), range(1, 26), range(1, 26)))
    random.Random(0).shuffle(shapes)
    peaks = []
    for count, shape in enumerate(tqdm(shapes, "many shapes", leave=False), 1):
        step_for(model.batch(*shape))()
        if count in (100, 1000, 5000, 10000):
            peaks.append(f"{peak_megabytes():.0f} MB after {count:,}")
    print(f"Peak memory of a narrow model is {', '.join(peaks)} distinct shapes.\n")


if __name__ == "__main__":
    memory_over_many_shapes()  # First, since the peak is the process's.
    cost_of_a_new_shape()
