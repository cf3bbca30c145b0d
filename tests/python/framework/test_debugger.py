"""fluid.debugger. Pictures are checked as Graphviz itself reads and lays them out."""

import re
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from paddle import fluid
from paddle.fluid import debugger, layers

SVG = "{http://www.w3.org/2000/svg}"


def line_fit():
    loss = layers.mean(layers.fc(fluid.data("x", [None, 3]), 2, param_attr="w", bias_attr=False))
    fluid.optimizer.SGD(0.1).minimize(loss)
    return fluid.default_main_program()


def groups(path, kind):
    return ElementTree.parse(path).findall(f".//{SVG}g[@class='{kind}']")


def words_of(group):
    return [text.text.strip() for text in group.iter(f"{SVG}text")]


def boxes(path):
    return {group.find(f"{SVG}title").text: words_of(group) for group in groups(path, "node")}


def arrows(path):
    """By the titles of their ends."""
    titles = {number: words[0] for number, words in boxes(path).items()}
    ends = [group.find(f"{SVG}title").text.split("->") for group in groups(path, "edge")]
    return sorted((titles[tail], titles[head]) for tail, head in ends)


def extent_of(frame):
    """The points of its outline."""
    return np.float32(re.findall(r"([-\d.]+),([-\d.]+)", frame.find(f"{SVG}path").get("d")))


def test_a_listing_has_a_line_for_each_variable_and_op():
    program = line_fit()
    assert debugger.pprint_program_codes(program).splitlines() == [
        "// block-0  parent--1",
        "// variables",
        "var x: float32[-1, 3]",
        "param w: float32[3, 2]",
        "var fc_0.tmp_0: float32[-1, 2]",
        "var mean_0.tmp_0: float32[1]",
        "state learning_rate_0: float32[1]",
        "",
        "// operators",
        "fc_0.tmp_0 = mul(X=x, Y=w) [x_num_col_dims=1, y_num_col_dims=1]",
        "mean_0.tmp_0 = mean(X=fc_0.tmp_0)",
    ]
    whole = debugger.pprint_block_codes(program.global_block(), show_backward=True)
    assert "w = sgd(Grad=w@GRAD, LearningRate=learning_rate_0, Param=w)" in whole.splitlines()


def test_a_picture_has_a_box_for_each_op_and_follows_the_data(tmp_path):
    debugger.draw_block_graphviz(line_fit().global_block(), ["fc_.*0$"], path := tmp_path / "a.svg")
    assert ["mul", "w", "float32[3, 2]", "fc_0.tmp_0", "float32[-1, 2]"] in boxes(path).values()
    assert arrows(path) == [
        ("fill_constant", "mean_grad"),
        ("input", "mul"),
        ("input", "mul_grad"),
        ("mean", "fill_constant"),
        ("mean", "mean_grad"),
        ("mean_grad", "mul_grad"),
        ("mul", "mean"),
        ("mul", "mean_grad"),
        ("mul", "mul_grad"),
        ("mul_grad", "sgd"),
    ]
    texts = ElementTree.parse(path).iter(f"{SVG}text")
    assert [text.text for text in texts if text.get("fill") == "#dc2626"] == ["fc_0.tmp_0"]


def test_a_loop_is_a_frame_round_its_body(tmp_path):
    start = layers.fill_constant([1], "float32", 1)
    [end] = layers.while_loop(lambda x: x < 9, lambda x: layers.exp(x), [start])
    layers.tanh(end)
    block = fluid.default_main_program().global_block()
    debugger.draw_block_graphviz(block, path=(path := tmp_path / "a.svg"))
    assert len(groups(path, "cluster")) == 1
    assert {("less_than", "while"), ("exp", "assign"), ("assign", "tanh")} <= set(arrows(path))


def test_inspect_draws_a_trainer_and_its_servers_side_by_side(tmp_path):
    line_fit()
    transpiler, endpoints = fluid.DistributeTranspiler(), ["127.0.0.1:6174", "127.0.0.1:6175"]
    transpiler.transpile(0, pservers=",".join(endpoints), trainers=2)
    programs = {"trainer": transpiler.get_trainer_program()}
    programs |= {f"server{i}": transpiler.get_pserver_program(e) for i, e in enumerate(endpoints)}
    for name, program in programs.items():
        (tmp_path / name).write_bytes(program.desc.serialize_to_string())
    files, path = [str(tmp_path / name) for name in programs], tmp_path / "job.svg"
    command = [sys.executable, "-m", "paddle", "inspect", *files, "--draw", path]
    assert subprocess.check_output(command, text=True).count("Operators:") == 3

    for endpoint in endpoints:
        assert ("send", f"listen_and_serv at {endpoint}") in arrows(path)
    assert {("received", "sgd"), ("sgd", "recv")} <= set(arrows(path))
    frames = {words_of(g)[0][-7:]: extent_of(g) for g in groups(path, "cluster") if words_of(g)}
    assert frames.keys() == programs.keys()
    for first, second in combinations(frames.values(), 2):
        gaps = np.maximum(first.min(0), second.min(0)) - np.minimum(first.max(0), second.max(0))
        assert gaps[0] > 0 > gaps[1]  # Apart from left to right, and at the same height.


def test_without_graphviz_only_the_source_can_be_had(tmp_path, monkeypatch):
    block = line_fit().global_block()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(OSError, match="apt install graphviz"):
        debugger.draw_block_graphviz(block, path=tmp_path / "a.png")
    monkeypatch.chdir(tmp_path)
    debugger.draw_block_graphviz(block)
    assert [path.name for path in tmp_path.iterdir()] == ["temp.dot"]
    assert (tmp_path / "temp.dot").read_text().startswith("digraph")
