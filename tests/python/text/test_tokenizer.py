"""The expected tokens are those of Paddle 2.6, or with strip_accents of Hugging Face."""

import re
import string
import sys
import unicodedata

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from text_support import IDS, TOKENS, tokenize

from paddle import fluid
from paddle.fluid import layers

LOWER = {"do_lower_case": True}
KEEP = {"strip_accents": False}
STRIP = {"strip_accents": True}


def spelled(rows):
    return [" ".join(TOKENS[index] for index in row) for row in rows]


@pytest.mark.parametrize(
    ("text", "attributes", "tokens"),
    [
        (" a\tb\r\nc\u00a0d\u3000", {}, "a b c d"),
        ("unable unab ab", {}, "[UNK] una ##b a ##b"),
        ("unaable", {}, "una ##able"),
        ("a,b!$[CLS]", {}, "a , b ! $ [ [UNK] ]"),
        ("a中文国b", {}, "a 中 文 [UNK] b"),
        ("a\x00\x07\u200b\ufffd\x85b", {}, "a ##b"),
        ("a" * 100, {}, "a" + " ##a" * 99),
        ("a" * 101, {}, "[UNK]"),
        ("a \U0001f971", {}, "a [UNK]"),
        ("A Café", {}, "A Café"),
        ("A CAFÉ", LOWER, "a café"),
        ("CAFÉ cafe\u0301", LOWER | KEEP, "café cafe\u0301"),
        ("CAFÉ cafe\u0301", LOWER | STRIP, "cafe cafe"),
        ("café A", STRIP, "cafe A"),
        ("하", KEEP, "하"),
        ("하", STRIP, "ᄒ ##ᅡ"),
        ("İ", LOWER, "i"),
        ("İ", LOWER | KEEP, "i\u0307"),
        ("a\u2028b", {}, "[UNK]"),
        ("a\u2028b", KEEP, "a b"),
        ("a\ue000b", {}, "[UNK]"),
        ("a\ue000b", KEEP, "a ##b"),
        ("a\U0002b820", {}, "a [UNK]"),
        ("a\U0002b820", KEEP, "[UNK]"),
        ("A b中", LOWER | {"is_split_into_words": True}, "A [UNK] b 中"),
        ("a b c d", {"max_seq_len": 4}, "a b"),
    ],
)
def test_characters_and_pieces(text, attributes, tokens):
    ids, segments = tokenize([text], **attributes)
    assert spelled(ids) == [f"[CLS] {tokens} [SEP]"]
    assert ids.dtype == segments.dtype == np.int64
    assert not segments.any()


@pytest.mark.parametrize(
    ("text", "pair", "attributes", "tokens", "segments"),
    [
        ("a b", "c", {}, "[CLS] a b [SEP] c [SEP]", "000011"),
        ("a a a a", "b b", {"max_seq_len": 7}, "[CLS] a a [SEP] b b [SEP]", "0000111"),
        ("a a a", "b b b", {"max_seq_len": 6}, "[CLS] a a [SEP] b [SEP]", "000011"),
        ("a a", "b b b", {"max_seq_len": 4}, "[CLS] a [SEP]", "000"),
        ("a", "", {}, "[CLS] a [SEP]", "000"),
        ("a", "", STRIP, "[CLS] a [SEP]", "000"),
        ("a", " ", {}, "[CLS] [SEP] [CLS]", "001"),
        ("", "b", {}, "[CLS] [SEP] [CLS]", "001"),
        ("", "b", STRIP, "[CLS] [SEP] b [SEP]", "0011"),
        (b"a\xff", "b", {}, "[CLS] [SEP] [CLS]", "001"),
        ("ab", "c", {"is_split_into_words": True}, "[CLS] a b [SEP]", "0000"),
    ],
)
def test_pairs(text, pair, attributes, tokens, segments):
    ids, found = tokenize([text], [pair], **attributes)
    assert spelled(ids) == [tokens]
    assert "".join(map(str, found[0])) == segments


def test_rows_are_padded_to_the_longest_or_to_the_limit():
    texts = ["a b", "", "c"]
    rows = ["[CLS] a b [SEP]", "[CLS] [SEP] [PAD] [PAD]", "[CLS] c [SEP] [PAD]"]
    assert spelled(tokenize(texts, max_seq_len=5)[0]) == rows
    padded, _ = tokenize(texts, max_seq_len=5, pad_to_max_seq_len=True)
    assert spelled(padded) == [f"{row} [PAD]" for row in rows]
    assert tokenize([])[0].shape == (0, 0)


@pytest.mark.parametrize(("attributes", "padding"), [({}, 300), (KEEP, 0)])
def test_padding_with_an_id_other_than_0(attributes, padding):
    ids, segments = tokenize(["a", "a b"], vocab=IDS | {"[PAD]": 300}, **attributes)
    assert (ids[0, -1], segments[0, -1]) == (300, padding)


def test_declared_shapes():
    text, vocab = fluid.data("text", [4], "string"), layers.create_vocab(IDS)
    assert layers.faster_tokenizer(text, vocab, max_seq_len=9)[0].shape == (4, -1)
    ids, _ = layers.faster_tokenizer(text, vocab, max_seq_len=9, pad_to_max_seq_len=True)
    assert ids.shape == (4, 9)


def test_threads_give_the_rows_of_one(set_flags):
    random = np.random.default_rng(0)
    texts, pairs = ([" ".join(random.choice(TOKENS, i % 40)) for i in range(3000)] for _ in "ab")
    set_flags(FLAGS_paddle_num_threads=1)
    alone = tokenize(texts, pairs, **STRIP)
    set_flags(FLAGS_paddle_num_threads=3)
    assert_array_equal(tokenize(texts, pairs, **STRIP), alone)


@pytest.mark.parametrize("bad", [b"a \xff", b"a \xc3", b"a \xed\xa0\x80", b"a \xc0\x80"])
def test_text_that_is_not_utf8(bad):
    assert spelled(tokenize([bad])[0]) == ["[CLS] [SEP]"]
    with pytest.raises(ValueError, match="Row 1 of TextPair is not UTF-8 from byte 2"):
        tokenize(["a", "a"], ["b", bad], **KEEP)


def between_two_letters(character):
    """What BERT's rules make of it, by Python's own Unicode tables."""
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in "\t\n\r" or category.startswith("Z"):
        return "a a"
    if category.startswith("C") or character == "\N{REPLACEMENT CHARACTER}":
        return "a ##a"
    # BERT predates the later blocks of ideographs, and Hugging Face leaves out part of one more.
    code = ord(character)
    is_left_out = 0x2B820 <= code <= 0x2B91F or 0x2CEB0 <= code < 0x2F800 or code >= 0x30000
    is_chinese = re.match("CJK (UNIFIED|COMPATIBILITY) IDEOGRAPH", name) and not is_left_out
    if is_chinese or category.startswith("P") or character in string.punctuation:
        return "a [UNK] a"
    return "a ##a ##a" if character == "a" else "[UNK]"


def test_every_character_is_split_by_berts_rules():
    # A later Python knows characters that the system's tables may not.
    tables = unicodedata if sys.version_info < (3, 13) else unicodedata.ucd_3_2_0
    characters = [c for c in map(chr, range(0x110000)) if tables.category(c) not in ("Cn", "Cs")]
    vocab = {token: IDS[token] for token in [*TOKENS[:5], "a", "##a"]}
    rows = spelled(tokenize([f"a{c}a" for c in characters], vocab=vocab, **KEEP)[0].tolist())
    wrong = [
        hex(ord(character))
        for character, row in zip(characters, rows)
        if not row.startswith(f"[CLS] {between_two_letters(character)} [SEP]")
    ]
    assert wrong == []


@pytest.mark.parametrize("token", TOKENS[:5])
def test_a_missing_special_token_is_named(token):
    with pytest.raises(ValueError, match=rf"lacks \{token}"):
        tokenize(["a"], vocab={key: index for key, index in IDS.items() if key != token})


@pytest.mark.parametrize(
    ("arguments", "attributes", "message"),
    [
        ([["a", "b"], ["c"]], {}, "Text has 2 strings, but TextPair has 1"),
        ([["a"], ["b"]], {"max_seq_len": 2}, "room for the 3 special tokens"),
        ([["a"]], {"max_seq_len": -1}, "max_seq_len is -1"),
        ([["a"]], {"strip_accents": 2}, "strip_accents is 2"),
        ([["a", "\ud83e"]], {}, "Item 1 has a lone surrogate"),
    ],
)
def test_errors(arguments, attributes, message):
    with pytest.raises(ValueError, match=message):
        tokenize(*arguments, **attributes)
