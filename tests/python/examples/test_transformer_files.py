"""The corpus and vocabulary readers of examples/transformer."""

import pytest

from corpus import read_corpus
from vocabulary import END, UNKNOWN, Vocabulary

WAYS_TO_SAVE = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\ufeff\n" + text.replace("\n", "\n \t\r\n\n"),
    "trailing tabs": lambda text: text.replace("\n", " \t\n"),
    "no last newline": str.rstrip,
}


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return tmp_path / "file"

    return write


@pytest.mark.parametrize("save", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
def test_files_as_people_save_them(file, save):
    rows = read_corpus(file(save("a  dog\tein hund\nbig\u2028one\tgroß\n")))
    assert rows == [[["a", "dog"], ["ein", "hund"]], [["big", "one"], ["groß"]]]
    assert read_corpus(file(save("a dog\nbig\n")), needs_targets=False) == [
        [["a", "dog"]],
        [["big"]],
    ]
    vocabulary = Vocabulary.load(file(save("<s>\n<e>\n<unk>\nhund\ngroß\n")))
    assert vocabulary.words == ["<s>", "<e>", "<unk>", "hund", "groß"]


@pytest.mark.parametrize("row", ["no tab", "a\tb\tc", "\ttarget", "source\t", "a\t\tb"])
def test_a_bad_row_is_named(file, row):
    with pytest.raises(ValueError, match="file:3: expected a source, a tab and a target"):
        read_corpus(file(f"a\tb\r\n\r\n{row}\r\n"))


@pytest.mark.parametrize("row", ['"a dog"\t"ein hund"', 'b\t""" ja """', '" a "" b"\tc'])
def test_a_spreadsheets_quotes_are_not_taken_for_text(file, row):
    assert read_corpus(file('" a "\t" b "\n')) == [[['"', "a", '"'], ['"', "b", '"']]]
    with pytest.raises(ValueError, match="file:1: a spreadsheet's quotes"):
        read_corpus(file(row))


@pytest.mark.parametrize("text", ["a\tb\nc\n", "a\nb\tc\n"])
def test_all_rows_or_none_have_targets(file, text):
    with pytest.raises(ValueError, match="file:2: expected"):
        read_corpus(file(text), needs_targets=False)


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_another_encoding_is_named(file, encoding, line):
    with pytest.raises(ValueError, match=f"file:{line}: this is not UTF-8"):
        read_corpus(file("a\tb\nbig\tgroß\n", encoding))


@pytest.mark.parametrize("read", [read_corpus, Vocabulary.load])
def test_an_empty_file(file, read):
    with pytest.raises(ValueError, match="file has no"):
        read(file("\ufeff\r\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\n\nb\na\n", "file:4: 'a' is on line 1"), ("a\nb 12\n", "file:2: expected one word")],
)
def test_a_bad_vocabulary(file, text, message):
    with pytest.raises(ValueError, match=message):
        Vocabulary.load(file(text))


def test_rare_words_and_marks_are_unknown(tmp_path):
    Vocabulary.count([["a", "b", "<e>", "c"], ["b", "<e>", "a", "b"]], 2).save(tmp_path / "words")
    vocabulary = Vocabulary.load(tmp_path / "words")
    ids = vocabulary.encode(["a", "b", "c", "<e>", "<s>"])
    assert ids == [4, 3, UNKNOWN, UNKNOWN, UNKNOWN, END]
    assert vocabulary.decode(ids[:3] + ids[-1:]) == ["a", "b", "<unk>"]
