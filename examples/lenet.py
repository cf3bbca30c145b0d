"""Trains LeNet on Fashion-MNIST, evaluates it, saves it, then loads it again to predict.

A Fluid script has two halves. Layers compute nothing: they describe a Program. An Executor then
runs that program, taking NumPy arrays in (feeds) and handing NumPy arrays back (fetches).

The same script trains in several processes, under paddle.distributed.launch or launch_ps.
"""

import argparse
import gzip
import tempfile
from pathlib import Path

import numpy as np
import numpy.typing as npt
from tqdm import tqdm

import paddle.fluid as fluid
from paddle.dataset.common import download
from paddle.fluid.incubate.fleet.automatic import fleet_from_environment
from paddle.utils.plot import Ploter

CLASSES = ["top", "pants", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot"]
BATCH_SIZE = 50

DEBIAN_DATA = Path("/usr/share/datasets/fashion-mnist")
DATA_URL = "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com"
DATA_MD5S = {
    "train-images-idx3-ubyte.gz": "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
    "train-labels-idx1-ubyte.gz": "25c81989df183df01b3e8a0aad5dffbe",
    "t10k-images-idx3-ubyte.gz": "bef4ecab320f06d8554ea6380940ec79",
    "t10k-labels-idx1-ubyte.gz": "bb300cfdad3c16e7a12a480ee83cd310",
}

# This process's part in its job. Run directly, it is the only worker.
fleet = fleet_from_environment()

Images = npt.NDArray[np.float32]
Labels = npt.NDArray[np.int64]


def find_data() -> Path:
    """The folder of Debian's dataset-fashion-mnist, or else of a download that is made once."""
    if DEBIAN_DATA.is_dir():
        return DEBIAN_DATA
    for name, md5 in DATA_MD5S.items():
        path = download(f"{DATA_URL}/{name}", "fashion_mnist", md5)
    return Path(path).parent


def read(folder: Path, part: str) -> tuple[Images, Labels]:
    """Images of shape [N, 1, 28, 28] scaled to [0, 1], and labels of shape [N, 1]."""
    with gzip.open(folder / f"{part}-images-idx3-ubyte.gz") as file:
        pixels = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 1, 28, 28)
    with gzip.open(folder / f"{part}-labels-idx1-ubyte.gz") as file:
        labels = np.frombuffer(file.read(), np.uint8, offset=8).reshape(-1, 1)
    return (pixels / 255).astype(np.float32), labels.astype(np.int64)


def own_share(images: Images, labels: Labels) -> tuple[Images, Labels]:
    """This worker's rows. All workers get equally many, so that they keep in step."""
    count = len(images) // fleet.worker_num()
    rows = slice(fleet.worker_index() * count, (fleet.worker_index() + 1) * count)
    return images[rows], labels[rows]


def batches(images: Images, labels: Labels) -> list[dict[str, Images | Labels]]:
    """Shuffled feeds, each of which maps the names given to fluid.data to arrays."""
    order = np.random.permutation(len(images))
    groups = np.split(order, range(BATCH_SIZE, len(order), BATCH_SIZE))
    return [{"image": images[rows], "label": labels[rows]} for rows in groups]


def lenet(x: fluid.Variable) -> fluid.Variable:
    """The probability of each class."""
    for filters in 20, 50:
        x = fluid.layers.conv2d(x, num_filters=filters, filter_size=5)
        x = fluid.layers.pool2d(x, pool_size=2, pool_stride=2)
        x = fluid.layers.batch_norm(x, act="relu")
    x = fluid.layers.fc(x, size=128, act="relu")
    return fluid.layers.fc(x, size=len(CLASSES), act="softmax")


def train(
    exe: fluid.Executor, data: Path, epochs: int, model: str, plot: Path | None = None
) -> None:
    train_images, train_labels = own_share(*read(data, "train"))
    test_images, test_labels = read(data, "t10k")

    # Layers add their operators to the default main program, and the initializers of their
    # parameters to the default startup program. None stands for any batch size.
    image = fluid.data("image", [None, 1, 28, 28], "float32")
    label = fluid.data("label", [None, 1], "int64")
    probabilities = lenet(image)
    loss = fluid.layers.mean(fluid.layers.cross_entropy(probabilities, label))
    accuracy = fluid.layers.accuracy(probabilities, label)

    # The test program shares the parameters, but changes none, and its batch norms use the
    # statistics gathered in training.
    train_program = fluid.default_main_program()
    test_program = train_program.clone(for_test=True)

    # minimize appends the gradients and the updates to the training program.
    steps = epochs * len(train_images) // BATCH_SIZE
    learning_rate = fluid.layers.polynomial_decay(0.003, steps, end_learning_rate=0)
    fleet.distributed_optimizer(fluid.optimizer.Adam(learning_rate)).minimize(loss)
    if fleet.is_server():
        fleet.init_server()
        fleet.run_server()
        return

    exe.run(fluid.default_startup_program())

    curves, step = Ploter("training loss", "test loss"), 0
    for epoch in range(1, epochs + 1):
        progress = tqdm(batches(train_images, train_labels), f"Epoch {epoch}", unit="step")
        for feed in progress:
            [batch_loss] = exe.run(train_program, feed=feed, fetch_list=[loss])
            progress.set_postfix(loss=f"{batch_loss[0]:.3f}", refresh=False)
            step += 1
            curves.append("training loss", step, batch_loss[0])

        correct = total_loss = 0.0
        for feed in batches(test_images, test_labels):
            [batch_accuracy], [batch_loss] = exe.run(test_program, feed, [accuracy, loss])
            correct += batch_accuracy * len(feed["label"])
            total_loss += batch_loss * len(feed["label"])
        print(f"Test accuracy: {correct / len(test_labels):.2%}")
        curves.append("test loss", step, total_loss / len(test_labels))
        if plot and fleet.is_first_worker():
            curves.plot(plot)

    # This keeps only what leads from the image to the probabilities, with its parameters.
    if fleet.is_first_worker():
        fluid.io.save_inference_model(model, ["image"], [probabilities], exe, test_program)
    fleet.stop_worker()


def predict(exe: fluid.Executor, data: Path, model: str) -> None:
    images, labels = (array[:8] for array in read(data, "t10k"))

    # Parameters live in a scope. In a new one, all that is known comes from the saved files.
    with fluid.scope_guard(fluid.Scope()):
        program, [input_name], outputs = fluid.io.load_inference_model(model, exe)
        [probabilities] = exe.run(program, feed={input_name: images}, fetch_list=outputs)

    print("The saved model predicts:")
    for row, [label] in zip(probabilities, labels):
        print(f"  {CLASSES[row.argmax()]:<9}{row.max():>5.0%} sure   (truth: {CLASSES[label]})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--data", type=Path, help="the images' folder (default: found or fetched)")
    parser.add_argument("--model", help="the folder to save to (default: a temporary one)")
    parser.add_argument(
        "--plot",
        type=Path,
        help="an image to draw the loss into, such as loss.png (needs matplotlib)",
    )
    parser.add_argument("--use_gpu", action="store_true")
    options = parser.parse_args()
    if options.epochs < 1:
        parser.error(f"--epochs must be at least 1, not {options.epochs}")
    if options.data and not options.data.is_dir():
        parser.error(f"{options.data} is not a folder.")
    try:
        data = options.data or find_data()
    except OSError as error:
        parser.exit(1, f"{error}\n")

    if options.plot and fleet.is_first_worker():
        Ploter().plot(options.plot)  # What cannot be drawn fails before the training.

    exe = fluid.Executor(fluid.cuda_places()[0] if options.use_gpu else fluid.CPUPlace())
    with tempfile.TemporaryDirectory() as temporary:
        train(exe, data, options.epochs, options.model or temporary, options.plot)
        if fleet.is_first_worker():
            predict(exe, data, options.model or temporary)


if __name__ == "__main__":
    main()
