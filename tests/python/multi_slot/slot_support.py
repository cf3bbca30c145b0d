"""Making datasets from text, and seeing the batches that a program gets from them."""

import numpy as np

from paddle import fluid


def three_slots():
    return [
        fluid.data("words", [None, 1], "int64", lod_level=1),
        fluid.data("pair", [None, 2], "float32"),
        fluid.data("label", [None, 1], "int64"),
    ]


def dataset_of(folder, *texts, slots=None, kind="QueueDataset", batch_size=2, command="cat"):
    """By default, the files have one slot with one integer."""
    paths = [folder / f"part {i}.txt" for i in range(len(texts))]
    for path, text in zip(paths, texts):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    dataset = fluid.DatasetFactory().create_dataset(kind)
    dataset.set_use_var(slots or [fluid.data("n", [None], "int64")])
    dataset.set_filelist(paths)
    dataset.set_batch_size(batch_size)
    dataset.set_pipe_command(command)
    return dataset


def numbered(numbers):
    return "".join(f"1 {number}\n" for number in numbers)


class Recorder(fluid.executor.FetchHandler):
    def __init__(self, **variables):
        super().__init__(variables, period_secs=0)
        self.steps = []

    def handler(self, res_dict):
        self.steps.append({name: np.array(value).tolist() for name, value in res_dict.items()})


def batches_of(dataset, name="n", **options):
    recorder = Recorder(value=fluid.default_main_program().global_block().var(name))
    fluid.Executor().train_from_dataset(dataset=dataset, fetch_handler=recorder, **options)
    return [step["value"] for step in recorder.steps]
