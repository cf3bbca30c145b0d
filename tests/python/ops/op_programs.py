"""Small valid programs around the operators that mean nothing alone, for fuzz_operators.py.

Each builds into the default program, and returns what to fetch. `feed` declares an input.
"""

import numpy as np
from op_suite import floats, int64s

from paddle import fluid
from paddle.fluid import layers


def position(number):
    return layers.fill_constant([1], "int64", number)


def loop_over_array(feed, folder):
    x, step = feed("x", floats(2, 3)), position(0)
    array = layers.array_write(x, step)
    more = step < 3
    with layers.While(more).block():
        grown = layers.tanh(layers.array_read(array, step))
        layers.array_write(grown, layers.increment(step), array)
        layers.less_than(step, position(3), cond=more)
    read = layers.array_read(array, feed("index", int64s(1)))
    return [read, layers.array_length(array), *layers.tensor_array_to_tensor(array)]


def branches(feed, folder):
    x = feed("x", floats(2, 3), [[1, 1]])
    return [layers.cond(layers.mean(x) > 0, lambda: x * 2, lambda: layers.concat([x, x]))]


def dynamic_rnn(feed, folder):
    x, start = feed("x", floats(5, 2), [[2, 0, 3]]), feed("start", floats(3, 2))
    rnn = layers.DynamicRNN()
    with rnn.block():
        row, total = rnn.step_input(x), rnn.memory(start, need_reorder=True)
        rnn.update_memory(total, total + row)
        rnn.output(total * row)
    return [rnn()]


def rank_table(feed, folder):
    x, step = feed("x", floats(6, 2), [[1, 2], [2, 1, 3]]), feed("step", int64s(1))
    table = layers.lod_rank_table(x)
    joined = layers.array_to_lod_tensor(layers.lod_tensor_to_array(x, table), table)
    running = layers.shrink_memory(layers.reorder_lod_tensor_by_rank(x, table), step, table)
    return [joined, running, layers.max_sequence_len(table)]


def paddles_static_rnn(feed, folder):
    x, start = feed("x", floats(3, 2, 2)), feed("start", floats(2, 2))
    program = fluid.default_main_program()
    step = program._create_block()
    row, old = (step.create_var(name=name, shape=[2, 2]) for name in ("x", "old"))
    new = row * old
    program._rollback()
    out = program.global_block().create_var(name=new.name, shape=[3, 2, 2])
    program.global_block().append_op(
        "recurrent",
        {"inputs": x, "initial_states": start},
        {"outputs": out},
        {"sub_block": step, "ex_states": ["old"], "states": [new.name]},
    )
    return [out]


def beam_decoding(feed, folder):
    ids, scores = layers.create_array("int64"), layers.create_array("float32")
    for step, (words, lengths) in enumerate([([0], [[1], [1]]), ([2, 3], [[1], [2]])]):
        column = int64s(*words)[:, None]
        layers.array_write(feed(f"ids{step}", column, lengths), position(step), ids)
        layers.array_write(feed(f"scores{step}", column / 4, lengths), position(step), scores)
    return list(layers.beam_search_decode(ids, scores, 2, 1))


def text(feed, folder):
    tokens = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", "a", "##b"]
    block = fluid.default_main_program().global_block()
    vocab = block.create_var(name="vocab", type=fluid.core.VarDesc.VarType.VOCAB, shape=[-1])
    block.append_op("assign_vocab", {}, {"Out": vocab}, {"tokens": tokens, "ids": list(range(7))})
    digest = block.create_var(name="digest")
    block.append_op("vocab_digest", {"Vocab": vocab}, {"Out": digest})
    block.append_op("check_vocab_digests", {"X": feed("digests", int64s(7, 7))}, {}, {"vocab": "v"})
    first, second = feed("first", ["ab a", "", "é"]), feed("second", ["a", "b", ""])
    return [digest, *layers.faster_tokenizer(first, vocab, second, max_seq_len=5)]


def host_calls(feed, folder):
    x, block = feed("x", floats(2, 3), [[2]]), fluid.default_main_program().global_block()
    loaded, copy = (block.create_var(name=name, shape=[2, 3]) for name in ("loaded", "copy"))
    tensor = fluid.create_lod_tensor(np.ones([2, 3], "float32"), [[2]], fluid.CPUPlace())
    with (folder / "tensor").open("wb") as file:
        fluid._core.write_record(tensor, file)
    layers.load(loaded, str(folder / "tensor"))
    layers.py_func(lambda *given: np.ones([2, 3], "float32"), x, copy, lambda *given: None)
    return [layers.Print(x, print_phase="backward") + loaded + copy]


def saved_ports(feed, folder):
    x, block = feed("x", floats(2, 3)), fluid.default_main_program().global_block()
    kinds = fluid.core.VarDesc.VarType
    feeds = block.create_var(name="feed", type=kinds.FEED_MINIBATCH, persistable=True)
    fetches = block.create_var(name="fetch", type=kinds.FETCH_LIST, persistable=True)
    block.append_op("feed", {"X": feeds}, {"Out": x}, {"col": 0})
    doubled = x * 2
    block.append_op("fetch", {"X": doubled}, {"Out": fetches}, {"col": 0})
    return [doubled]


PROGRAMS = [
    *(loop_over_array, branches, dynamic_rnn, rank_table, paddles_static_rnn, beam_decoding),
    *(text, host_calls, saved_ports),
]
