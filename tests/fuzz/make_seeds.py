"""Usage: make_seeds.py FOLDER. Writes valid inputs for each fuzz target into FOLDER/<target>."""

import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np

from paddle import fluid
from paddle.fluid import _core, layers

folder = Path(sys.argv[1])
hidden = layers.fc(fluid.data("x", [None, 3], lod_level=1), 2, param_attr="w", bias_attr="b")
output = layers.cond(layers.mean(hidden) > 0, lambda: hidden * 2, lambda: hidden)
exe = fluid.Executor(fluid.CPUPlace())
exe.run(fluid.default_startup_program())
fluid.io.save_inference_model(folder / "program", "x", output, exe, params_filename="params")
for target in "combined", "tensor", "vocabulary", "multi_slot", "messages":
    (folder / target).mkdir(exist_ok=True)
shutil.move(folder / "program/params", folder / "combined/params")

rows = fluid.core.SelectedRows([0, 4], 5)
rows.get_tensor().set(np.ones([2, 2], "float32"))
sequences = fluid.create_lod_tensor(np.arange(3)[:, None], [[2], [1, 2]], fluid.CPUPlace())
vocabulary = fluid.LoDTensor._of_text({"[UNK]": 0, "word": 1})
for name, value in {"rows": rows, "sequences": sequences, "vocabulary": vocabulary}.items():
    with (folder / "tensor" / name).open("wb") as file:
        _core.write_record(value, file)

shutil.copy(folder / "tensor/vocabulary", folder / "vocabulary/saved")
tokens = "[UNK] un ##aff ##able unaffable Café İ ΟΔΟΣ 中文 한국 ! \ufb03 \U0001d160"
(folder / "vocabulary/lines").write_text(tokens.replace(" ", "\n"), "utf-8")

for name, text in {
    "words": "3 1 -2 18446744073709551615 2 0.5 1e-50\r\n\n0\t2 +inf nan\n",
    "pairs": "4 1 2 3 4\n0\n2 -1.5e3 7\n",
    "columns": "6 1 2 3 4 5 6 1 9\n6 6 5 4 3 2 1 1 0\n",
}.items():
    (folder / "multi_slot" / name).write_text(text)


def message(fields, payload=b""):
    """A message whose header has these fields, in protobuf's text form."""
    header = subprocess.check_output(
        ["protoc", "--encode=refluid.wire.Header", "protocol.proto"],
        input=fields.encode(),
        cwd=Path(__file__).parents[2] / "paddle/distributed/parameter_server",
    )
    return struct.pack("<I", len(header)) + header + payload


def parcel(name, shape, more=""):
    return f'parcels {{ name: "{name}" values {{ dtype: 5 shape: {shape} }} {more} }}'


def piece(kind, name, shape):
    fields = f'kind: {kind} name: "{name}" variable: "{name}" row_step: 1 height: {shape[0]}'
    return f"pieces {{ {fields} type {{ dtype: 5 shape: {shape} }} }}"


# The job is that of messages.cc.
dense, sparse = parcel("w@GRAD", [3, 2]), parcel("w@GRAD", [1, 2], "row_count: 1")
values = parcel("rate", [1]) + parcel("words@DIGEST", [1])
row = struct.pack("<q", 2)
layout = piece(2, "w", [3, 2]) + piece(0, "w@GRAD", [3, 2]) + piece(1, "rate", [1])
conversations = {
    "storing": [
        b"\0",
        message("call: DESCRIBE"),
        message("call: LOAD " + parcel("w", [3, 2]), bytes(24)),
        message("call: LOAD " + parcel("w", [1, 2], "row_count: 1"), bytes(8) + row),
        message('call: RECEIVE parcels { name: "w" row_count: 1 }', row),
        message('call: LEAVE failure: "It fell."'),
    ],
    "training": [
        b"\0",
        message(f"call: SEND sequence: 1 {dense} {values}", bytes(32)),
        message("call: SEND sequence: 2 sums: 1"),
        message(
            f"call: SEND sequence: 1 identity {{ trainer: 1 }} {values} {sparse}", bytes(16) + row
        ),
        message("call: SEND sequence: 2 identity { trainer: 1 } sums: 1"),
        message('call: RECEIVE parcels { name: "w" }'),
    ],
    "replies": [
        b"\1",
        message(f"server_process: 1 {layout}"),
        message("skipped: true"),
        message("sums: 1"),
        message(""),
        message(parcel("w", [3, 2]), bytes(24)),
        message(parcel("w", [2, 2]), bytes(16)),
    ],
}
for name, parts in conversations.items():
    (folder / "messages" / name).write_bytes(b"".join(parts))
