"""A small classifier, which trains alone or as one trainer of a job."""

from contextlib import contextmanager

import numpy as np

from paddle import fluid
from paddle.distributed import current_job
from paddle.fluid import layers

WORDS = 40
ROWS = 6  # Of each trainer's batch.


@contextmanager
def fresh_programs(seed=0):
    main, startup = fluid.Program(), fluid.Program()
    main.random_seed = startup.random_seed = seed
    with (
        fluid.program_guard(main, startup),
        fluid.scope_guard(fluid.Scope()),
        fluid.unique_name.guard(),
    ):
        yield main


def classifier(is_sparse=False, dtype="float32"):
    words = fluid.data("words", [None, 1], "int64", lod_level=1)
    label = fluid.data("label", [None, 1], "int64")
    x = layers.embedding(words, [WORDS, 8], is_sparse=is_sparse, dtype=dtype)
    x = layers.sequence_pool(x, "sum")
    for _ in range(3):
        x = layers.fc(x, 16, act="tanh")
    return layers.mean(layers.softmax_with_cross_entropy(layers.fc(x, 3), label))


def batch(step, ranks):
    """Those trainers' batches, joined. Each has its own number of words."""
    sentences = []
    for rank in ranks:
        random = np.random.default_rng([step, rank])
        sentences += [random.integers(WORDS, size=random.integers(1, 5)) for _ in range(ROWS)]
    lengths = [[len(sentence) for sentence in sentences]]
    words = fluid.create_lod_tensor(np.concatenate(sentences)[:, None], lengths, fluid.CPUPlace())
    return {"words": words, "label": np.array([[sentence[0] % 3] for sentence in sentences])}


def transpile(mode="nccl2", collective_mode=None, startup_program=None):
    job = current_job()
    config = fluid.DistributeTranspilerConfig()
    config.mode, config.collective_mode = mode, collective_mode
    fluid.DistributeTranspiler(config).transpile(
        job.trainer_id,
        trainers=",".join(job.trainer_endpoints),
        startup_program=startup_program,
        current_endpoint=job.endpoint,
    )


def use_small_buckets(program):
    for op in program.global_block().ops:
        if op.has_attr("bucket_bytes"):
            op._set_attr("bucket_bytes", 1000)


def parameters():
    return {
        parameter.name: np.array(fluid.global_scope().find_var(parameter.name).get_tensor())
        for parameter in fluid.default_main_program().all_parameters()
    }


def started_training(place=fluid.CPUPlace()):
    """Starts this process's part of a job, and gives the function that runs a step."""
    loss = classifier()
    fluid.optimizer.SGD(0.1).minimize(loss)
    transpile()
    exe = fluid.Executor(place)
    exe.run(fluid.default_startup_program())
    rank = current_job().trainer_id
    return lambda step, **feed: exe.run(feed=batch(step, [rank]) | feed, fetch_list=[loss])
