"""examples/transformer, on a quick task: reversing a few letters, and writing them as capitals."""

import re
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import train
import translate
from batches import feed_for, token_batches
from folder import ModelFolder
from model import Transformer
from paddle import fluid
from search import BeamSearch
from vocabulary import END, PADDING, START

SMALL = ["--depth=2", "--width=32", "--heads=2", "--inner-width=64", "--dropout=0.01"]
SMALL += ["--batch-tokens=256", "--warmup=40", "--peak-rate=0.004"]


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    folder = tmp_path_factory.mktemp("task")
    random = np.random.default_rng(0)
    for name, count in ("train", 3000), ("test", 60):
        sources = [
            random.permutation(list("abcdefgh"))[: random.integers(2, 6)] for _ in range(count)
        ]
        lines = [f"{' '.join(words)}\t{' '.join(words[::-1]).upper()}\n" for words in sources]
        (folder / name).write_text("".join(lines))
    return SimpleNamespace(train=str(folder / "train"), test=str(folder / "test"))


def run_training(folder, corpus, validation, *options):
    with fluid.scope_guard(fluid.Scope()):
        train.main([str(folder), corpus, validation, *SMALL, *options])
    return fluid.load_program_state(ModelFolder(folder).checkpoint)


@pytest.fixture(scope="module")
def trained(task, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    run_training(folder, task.train, task.test, "--epochs=10")
    return str(folder)


def test_it_learns_the_task(task, trained):
    command = [sys.executable, translate.__file__, trained, task.test, "--batch-size=16"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    with open(task.test) as lines:
        targets = [line.strip().split("\t")[1] for line in lines]
    assert sum(a == b for a, b in zip(result.stdout.splitlines(), targets, strict=True)) >= 54
    assert float(re.search(r"BLEU = ([\d.]+)", result.stderr)[1]) > 90


def test_sources_alone_get_no_score(trained, tmp_path, capsys):
    (tmp_path / "sources").write_text("a b c\n\nunheard of\n")
    translate.main([trained, str(tmp_path / "sources")])
    output = capsys.readouterr()
    assert (output.out.splitlines()[0], output.out.count("\n"), output.err) == ("C B A", 2, "")


def test_it_resumes_exactly(task, tmp_path):
    whole = run_training(tmp_path / "whole", task.test, task.test, "--epochs=3")
    first = run_training(tmp_path / "parts", task.test, task.test, "--epochs=1")
    resumed = run_training(tmp_path / "parts", task.test, task.test, "--epochs=3")
    assert whole["steps"] == 3 * first["steps"] > 3
    del whole[fluid.core.RANDOM_STATE], resumed[fluid.core.RANDOM_STATE]  # Holds an unused seed.
    np.testing.assert_equal(resumed, whole)


def test_it_refuses_to_resume_another_model(task, trained):
    command = [sys.executable, train.__file__, trained, task.test, task.test, *SMALL, "--heads=4"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert re.fullmatch(r"The folder holds .*heads=2.*heads=4.*\n", result.stderr)


def test_batches_hold_each_pair_once_and_keep_to_their_size():
    random = np.random.default_rng(0)
    pairs = [tuple([i] * random.integers(1, 12) for _ in "st") for i in range(3, 300)]
    pairs.append(([300] * 70, [300]))
    epochs = [token_batches(pairs, 64, [seed]) for seed in range(3)]
    assert len({len(feeds) for feeds in epochs}) == 1
    orders = [[i for feed in feeds for i in feed["label"][:, 0]] for feeds in epochs]
    assert orders[0] != orders[1] and sorted(orders[0]) == list(range(3, 301))
    assert [a.shape for feed in epochs[0] for a in feed.values() if a.size > 64] == [(1, 70)]


def plain_log_chances(weights, model, source, target):
    """The model in NumPy, for one pair: no batch, padding or cache."""

    def linear(name, x):
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.norm.scale"] + weights[f"{name}.norm.shift"]

    def log_softmax(x):
        return x - np.logaddexp.reduce(x, axis=1, keepdims=True)

    def embed(name, ids):
        angles = np.outer(range(len(ids)), 1e4 ** -(np.arange(0, model.width, 2) / model.width))
        waves = np.hstack([np.sin(angles), np.cos(angles)])
        return weights[f"{name}.embedding"][ids].astype(float) * model.width**0.5 + waves

    def attend(name, x, memory=None, causal=False):
        x = norm(name, x)
        memory = x if memory is None else memory
        parts = {"query": x, "key": memory, "value": memory}
        heads = []
        for q, k, v in zip(
            *(np.hsplit(linear(f"{name}.{p}", parts[p]), model.heads) for p in parts)
        ):
            scores = q @ k.T / np.sqrt(q.shape[1])
            scores = np.where(np.tri(len(q)), scores, -np.inf) if causal else scores
            heads.append(np.exp(log_softmax(scores)) @ v)
        return linear(f"{name}.output", np.hstack(heads))

    def dense(name, x):
        return linear(f"{name}.output", linear(f"{name}.inner", norm(name, x)).clip(0))

    x, y = embed("source", source), embed("target", target)
    for i in range(model.depth):
        x += attend(f"encoder{i}.self", x)
        x += dense(f"encoder{i}.dense", x)
    for i in range(model.depth):
        y += attend(f"decoder{i}.self", y, causal=True)
        y += attend(f"decoder{i}.source", y, norm("encoder", x))
        y += dense(f"decoder{i}.dense", y)
    return log_softmax(norm("decoder", y) @ weights["target.embedding"].T)


def plain_search(weights, model, source, beam_size, max_length):
    beam = [([], 0.0)]
    for _ in range(max_length):
        grown = [(ids, score) for ids, score in beam if END in ids]
        for ids, score in beam:
            if END not in ids:
                chances = plain_log_chances(weights, model, source, [START, *ids])[-1]
                grown += [([*ids, id], score + chance) for id, chance in enumerate(chances)]
        beam = sorted(grown, key=lambda found: -found[1])[:beam_size]
    return beam


SOURCES = [[3, 4, 5, 6, 7, 8, END], [9, END], [4, 4, 10, END], [END], [10, 3, 7, 5, 3, END]]


@pytest.mark.parametrize(("beam_size", "max_length"), [(1, 12), (3, 12), (4, 3)])
def test_the_cached_search_equals_a_plain_one(trained, beam_size, max_length):
    folder = ModelFolder(trained)
    search = BeamSearch(folder.model(), beam_size, fluid.CPUPlace())
    fluid.load(search.program, folder.checkpoint)
    weights = fluid.load_program_state(folder.checkpoint)
    for sources in SOURCES, SOURCES[2:3]:
        for source, found in zip(sources, search(sources, max_length), strict=True):
            ids, scores = zip(*plain_search(weights, folder.model(), source, beam_size, max_length))
            assert found == list(zip(ids, (pytest.approx(s, abs=1e-4) for s in scores)))


def test_the_loss_is_smoothed_and_leaves_out_padding(trained, exe):
    folder = ModelFolder(trained)
    fetches = folder.model().loss(smoothing=0.2)
    program = fluid.default_main_program().clone(for_test=True)
    fluid.load(program, folder.checkpoint)
    pairs = list(zip(SOURCES, reversed(SOURCES)))
    assert PADDING in feed_for(pairs)["label"]

    weights, losses = fluid.load_program_state(folder.checkpoint), []
    for source, target in pairs:
        chances = plain_log_chances(weights, folder.model(), source, [START, *target[:-1]])
        losses += [-0.8 * row[id] - 0.2 * row.mean() for row, id in zip(chances, target)]
    [loss], [tokens] = exe.run(program, feed_for(pairs), fetches)
    assert (loss, tokens) == (pytest.approx(np.mean(losses), 1e-5), len(losses))


def test_the_heads_must_divide_the_width():
    with pytest.raises(ValueError, match="3 heads cannot share a width of 32"):
        Transformer(9, 9, depth=1, width=32, heads=3, inner_width=8, dropout=0)
