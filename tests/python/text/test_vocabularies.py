import random
import struct

import pytest
from numpy.testing import assert_array_equal
from text_support import IDS, batch, classifier, vocabulary_in_scope

from paddle import fluid
from paddle.fluid import core, layers

# Normalising, stripping or splitting at any line break would change each of these.
ODD = {"[UNK]": 0, "é": 1, "e\u0301": 2, "\u2028": 3, "\n": 4, "": 5, " a\r": 9, "\0": -1}


@pytest.fixture
def read(exe, tmp_path):
    def read(content):
        path = tmp_path / "vocab.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        vocab = layers.create_vocab(path)
        return exe.run(fluid.default_startup_program(), fetch_list=[vocab])[0]

    return read


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "content",
    [
        "[UNK]\na\nb\n",
        "[UNK]\na\nb",
        "[UNK]\r\na\r\nb\r\n",
        "\ufeff[UNK]\r\na\r\nb",
        "[UNK]\na\r\nb\n\n\n",
    ],
)
def test_a_file_as_people_save_it(read, content):
    assert read(content) == {"[UNK]": 0, "a": 1, "b": 2}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_a_line_feed_ends_a_token(read, end):
    tokens = ["\u2028", "[UNK]", "a\x85\x0cb", "a\rb", "\r", "a", "a\r", " a ", "\ufeff"]
    assert read(end.join(tokens) + end) == {token: i for i, token in enumerate(tokens)}


def test_empty_and_repeated_lines_are_reported_and_move_no_id(read):
    with pytest.warns(UserWarning, match="line 3 is empty.*line 4 repeats .*'a' of line 2"):
        assert read("[UNK]\na\n\na\nb\n") == {"[UNK]": 0, "a": 3, "b": 4}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", r"no line is \[UNK\]"),
        ("[UNK]\t0\na\t1\n", r"no line is \[UNK\]"),
        ("[UNK]\né\n".encode("latin1"), "Line 2 of .*vocab.txt is not UTF-8"),
    ],
)
def test_a_wrong_file_fails_at_once(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.filterwarnings("ignore:In .*vocab.txt")
def test_seeded_files_give_their_lines_or_an_error(read):
    pieces = [b"[UNK]\n", b"\n", b"\n", b"\r", b"\r\n", b"a", b"\0", b"\xef\xbb\xbf", b"\xc3\xa9"]
    chooser, refused = random.Random(0), 0
    for _ in range(300):
        content = b"".join(chooser.choices([*pieces * 3, b"\xed\xa0\x80", b"\xff"], k=12))
        with fluid.program_guard(fluid.Program(), fluid.Program()):
            try:
                ids = read(content)
            except core.InvalidArgumentError:
                refused += 1
                continue
        lines = content.decode("utf-8-sig").split("\n")
        assert all(lines[index] in (token, token + "\r") for token, index in ids.items())
    assert 0 < refused < 300


def save_and_load(kind, exe, folder):
    program = fluid.default_main_program()
    filename = "all" if kind == "combined" else None
    if kind in ("files", "combined"):
        fluid.io.save_persistables(exe, folder, filename=filename)
        return lambda: fluid.io.load_persistables(exe, folder, filename=filename)
    fluid.save(program, folder / "model")
    if kind == "pickle":
        return lambda: fluid.load(program, folder / "model")
    return lambda: fluid.set_program_state(program, fluid.load_program_state(folder / "model"))


@pytest.mark.parametrize("kind", ["files", "combined", "pickle", "state"])
def test_a_round_trip_is_exact(exe, tmp_path, kind):
    layers.create_vocab(ODD, "vocab")
    weights = [layers.create_parameter([2], "float32", name) for name in ("a", "z")]
    saved = exe.run(fluid.default_startup_program(), fetch_list=weights)
    load = save_and_load(kind, exe, tmp_path)
    with fluid.scope_guard(fluid.Scope()):
        load()
        assert vocabulary_in_scope() == ODD
        assert_array_equal(exe.run(fetch_list=weights), saved)


def record(*entries):
    parts = [struct.pack(f"<Q{len(token)}si", len(token), token, i) for token, i in entries]
    return struct.pack("<Q", len(entries)) + b"".join(parts)


def test_the_record_is_paddles(exe, tmp_path):
    layers.create_vocab({"é": 7, "ab": 3}, "vocab")
    exe.run(fluid.default_startup_program())
    assert fluid.io.save_persistables(exe, None) == record((b"ab", 3), ("é".encode(), 7))
    fluid.io.load_persistables(exe, None, filename=record((b"\xff", 2), (b"a", 1)))
    assert vocabulary_in_scope() == {"a": 1, b"\xff": 2}


def test_a_damaged_record_changes_nothing(exe):
    layers.create_vocab(IDS, "vocab")
    exe.run(fluid.default_startup_program())
    whole = record((b"a", 1), (b"bc", 2))
    for size in range(1, len(whole)):
        with pytest.raises(ValueError, match="cut short or damaged"):
            fluid.io.load_persistables(exe, None, filename=whole[:size])
    with pytest.raises(ValueError, match="'a' twice, with the ids 1 and 2"):
        fluid.io.load_persistables(exe, None, filename=record((b"a", 1), (b"a", 2)))
    assert vocabulary_in_scope() == IDS


def test_a_vocabulary_can_be_replaced(exe):
    vocab = layers.create_vocab(IDS, "vocab")
    ids, _ = layers.faster_tokenizer(fluid.data("text", [None], "string"), vocab)

    def first_id(**feed):
        return exe.run(feed={"text": ["a"], **feed}, fetch_list=[ids])[0][0, 1]

    assert first_id(vocab=IDS | {"a": 70}) == first_id() == 70
    fluid.global_scope().var("vocab").set_vocab(IDS | {"a": 80})
    assert first_id() == 80
    with pytest.raises(TypeError, match=r"The id of 'a' is 1\.5"):
        first_id(vocab={"a": 1.5})


@pytest.mark.parametrize("params_filename", [None, "weights"])
def test_an_inference_model_takes_raw_text(exe, tmp_path, params_filename):
    loss, logits = classifier()
    layers.create_vocab({"unused": 0}, "unused")
    fluid.optimizer.Adam().minimize(loss)
    exe.run(fluid.default_startup_program())
    [expected] = exe.run(fluid.default_main_program().clone(for_test=True), batch(0), [logits])
    fluid.io.save_inference_model(tmp_path, ["text"], logits, exe, params_filename=params_filename)
    with fluid.scope_guard(fluid.Scope()):
        program, feeds, fetches = fluid.io.load_inference_model(
            tmp_path, exe, None, params_filename
        )
        block, types = program.global_block(), core.VarDesc.VarType
        assert (block.var("text").type, block.var("vocab").type) == (types.STRINGS, types.VOCAB)
        assert not block.has_var("unused")
        assert_array_equal(exe.run(program, {feeds[0]: batch(0)["text"]}, fetches)[0], expected)
