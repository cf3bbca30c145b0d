import json
import os
import re
import subprocess
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file, save_file

import adamw
import fine_tune
from encoder import Bert
from labelled_text import batches, read_examples
from paddle import fluid, inference
from paddle.fluid import layers
from pretrained import Pretrained

pytestmark = pytest.mark.cpu_only

ROOT = Path(__file__).parents[3]
WORDS = ["good", "bad", "film", "a", "very", "plot"]
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
TINY = Bert(len(TOKENS), 16, 2, 2, 32, max_position_embeddings=128, initializer_range=0.1)
TEXTS = ["A very GOOD film", "bad", "", "a very bád film plot"]


def write_pretrained(folder):
    """Random weights, named as in the oldest files."""
    program, startup = fluid.Program(), fluid.Program()
    startup.random_seed = 1
    with fluid.program_guard(program, startup):
        TINY.encode(*(fluid.data(name, [None, None], "int64") for name in "ab"))
    names = [parameter.name for parameter in program.all_parameters()]
    arrays = fluid.Executor(fluid.CPUPlace()).run(startup, fetch_list=names, scope=fluid.Scope())
    weights = {}
    for name, array in zip(names, arrays):
        old_name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
        weights[f"bert.{old_name}"] = (array if "embeddings" in name else array.T).copy()
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(asdict(TINY)))
    (folder / "vocab.txt").write_text("\n".join(TOKENS))
    return folder


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A model that has learnt to tell "good" from "bad"."""
    folder, random = write_pretrained(tmp_path_factory.mktemp("bert")), np.random.default_rng(0)
    lines = [
        f"{i % 2} {' '.join(random.permutation([WORDS[1 - i % 2], *WORDS[2 : 2 + i % 5]]))}\n"
        for i in range(160)
    ]
    (data := folder / "data").write_text("".join(lines))
    options = [f"--model={folder}", "--batch-size=8", "--epochs=4", "--peak-rate=0.005"]
    options.append(f"--plot={folder}/loss.svg")
    with fluid.scope_guard(fluid.Scope()):
        fine_tune.main([str(folder / "out"), str(data), str(data), *options])
    return folder / "out"


def predict(folder, texts):
    return inference.create_predictor(inference.Config(str(folder))).run([texts])[0]


def test_minilm_gives_what_transformers_does(exe):
    expected = json.loads(Path(__file__).with_name("minilm_by_transformers.json").read_bytes())
    pretrained = Pretrained("sentence-transformers/all-MiniLM-L6-v2")
    ids, segments = pretrained.tokenize(fluid.data("text", [None], "string"), 128)
    pretrained.bert.classify(ids, segments, 2)
    program = fluid.default_main_program().clone(for_test=True)
    exe.run(fluid.default_startup_program())
    pretrained.load_weights(program)
    [pooler] = [op.output("Out")[0] for op in program.global_block().ops if op.type == "tanh"]
    fetches = [ids, pooler, *(f"hidden_states.{layer}" for layer in range(7))]
    found_ids, pooled, *states = exe.run(program, {"text": expected["texts"]}, fetches)
    assert found_ids.tolist() == expected["ids"]
    assert_allclose([x[:, ::5, ::97].ravel() for x in states], expected["states"], atol=1e-4)
    assert_allclose(pooled[:, ::97].ravel(), expected["pooled"], atol=1e-4)


def test_the_exported_model_has_learnt_and_ignores_padding(exported):
    probabilities = predict(exported, TEXTS)
    assert probabilities[[0, 1, 3]].argmax(1).tolist() == [1, 0, 0]
    assert_allclose(predict(exported, ["bad"]), probabilities[1:2], atol=1e-6)


def test_the_loss_is_plotted(exported):
    assert "training loss" in (exported.parent / "loss.svg").read_text()


def test_handles_take_strings(exported):
    predictor = inference.create_predictor(inference.Config(str(exported)))
    text = predictor.get_input_handle("text")
    for copy in text.copy_from_cpu, text.copy_strings_from_cpu:
        copy(TEXTS)
        predictor.run()
        output = predictor.get_output_handle(predictor.get_output_names()[0])
        assert text.shape() == [4]
        assert_array_equal(output.copy_to_cpu(), predict(exported, TEXTS))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    program, libraries = tmp_path_factory.mktemp("client") / "classify", Path(fluid.__file__).parent
    flags = ["-std=c++11", "-Wall", "-Werror", f"-I{ROOT}/paddle/inference/api", f"-o{program}"]
    linking = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lpaddle_inference"]
    subprocess.run(["g++", *flags, ROOT / "examples/bert/classify.cc", *linking], check=True)
    return program


@pytest.mark.parametrize("options", [[], pytest.param(["--ngraph"], marks=pytest.mark.ngraph)])
def test_the_cpp_client_takes_raw_text(client, exported, options):
    texts = TEXTS * 9
    lines = "".join(f"{text}\n" for text in texts).encode()
    printed = subprocess.check_output([client, exported, *options], input=lines)
    assert_allclose(np.loadtxt(printed.splitlines()), predict(exported, texts), atol=1e-5)


@pytest.mark.ngraph
def test_all_after_the_tokenizer_is_one_region(exported):
    config = inference.Config(str(exported))
    config.enable_ngraph()
    predictor = inference.create_predictor(config)
    for texts in TEXTS, ["bad"], [""] * 7, ["a good film " * 50, "a"], TEXTS[:3]:
        expected = predict(exported, texts)
        fluid.core.take_engine_log()
        assert_allclose(predictor.run([texts])[0], expected, atol=1e-5)
        assert fluid.core.take_engine_log().runs == 1


def test_the_rate_warms_up_and_only_matrices_decay(exe):
    one = fluid.initializer.Constant(1)
    matrix = layers.create_parameter([1, 1], "float32", default_initializer=one)
    bias = layers.create_parameter([1], "float32", default_initializer=one)
    rate = adamw.warm_then_decay(0.3, steps=5, warmup_steps=2)
    adamw.minimize(layers.mean(matrix + bias) * 0, rate, weight_decay=0.5)
    exe.run(fluid.default_startup_program())
    rates, matrices, biases = np.transpose(
        [[value.item() for value in exe.run(fetch_list=[rate, matrix, bias])] for _ in range(5)]
    )
    assert_allclose(rates, [0, 0.15, 0.3, 0.2, 0.1], 1e-6)
    assert_allclose(matrices, np.cumprod(1 - rates * 0.5), 1e-6)
    assert_array_equal(biases, 1)


def test_a_folder_may_have_its_vocabulary_in_tokenizer_json(exe, tmp_path):
    (write_pretrained(tmp_path) / "vocab.txt").unlink()
    vocabulary = {token: index for index, token in enumerate(TOKENS)}
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}}))
    (tmp_path / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    ids, _ = Pretrained(str(tmp_path)).tokenize(fluid.data("text", [None], "string"), 8)
    exe.run(fluid.default_startup_program())
    assert exe.run(feed={"text": ["good GOOD"]}, fetch_list=[ids])[0].tolist() == [[2, 5, 1, 3]]


def test_files_of_another_model_are_refused(tmp_path):
    pretrained = Pretrained(str(write_pretrained(tmp_path)))
    TINY.encode(*(fluid.data(name, [None, None], "int64") for name in "ab"))
    weights = load_file(path := tmp_path / "model.safetensors")
    del weights["bert.encoder.layer.1.output.dense.bias"]
    save_file(weights, path)
    with pytest.raises(ValueError, match=r"lacks encoder\.layer\.1\.output\.dense\.bias"):
        pretrained.load_weights(fluid.default_main_program())
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ValueError, match=r"Cannot read .*model\.safetensors"):
        pretrained.load_weights(fluid.default_main_program())
    with pytest.raises(ValueError, match="has 128 positions"):
        pretrained.tokenize(fluid.data("text", [None], "string"), 129)
    (tmp_path / "config.json").write_text(json.dumps(asdict(replace(TINY, hidden_act="silu"))))
    with pytest.raises(ValueError, match="has hidden_act 'silu'"):
        Pretrained(str(tmp_path))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"vocab_size": 9,}', "is not JSON: .* line 1"),
        ('{"vocab_size": "9"}', "has vocab_size '9', which is of the wrong type"),
        ('\ufeff{"vocab_size": 9}\r\n', "lacks hidden_size"),
    ],
)
def test_a_faulty_config_is_named(tmp_path, text, complaint):
    (tmp_path / "config.json").write_text(text, "utf-8")
    with pytest.raises(ValueError, match=rf"config\.json {complaint}"):
        Pretrained(str(tmp_path))


def test_labelled_text_as_people_save_it(tmp_path):
    (path := tmp_path / "data").write_bytes("\ufeff1 a\u2028b\r\n\r\n0\tc d\r1 e".encode())
    examples = read_examples(path)
    assert examples == [(1, "a\u2028b"), (0, "c d"), (1, "e")]
    texts = [text for feed in batches(examples * 20, 2, [0]) for text in feed["text"]]
    assert sorted(texts) == sorted(text for _, text in examples * 20)
    path.write_text("1 a\nlabel text\n")
    with pytest.raises(ValueError, match="data:2 must be a class and a text"):
        read_examples(path)
    path.write_text('1\t"a quotation"\n0\t"so ""dull"""\n')
    with pytest.raises(ValueError, match="data:2 has a spreadsheet's quotes"):
        read_examples(path)


@pytest.mark.slow
@pytest.mark.skipif("PADDLE_TEST_DATA" not in os.environ, reason="PADDLE_TEST_DATA is not set")
def test_minilm_learns_sst2(tmp_path, capsys):
    files = Path(os.environ["PADDLE_TEST_DATA"], "data", "sst2", "stsa.binary")
    fine_tune.main([str(tmp_path), f"{files}.train", f"{files}.dev"])
    assert max(map(float, re.findall(r"accuracy ([\d.]+)%", capsys.readouterr().out))) >= 86
