"""An axis outside the rank is refused, by every operator that takes one."""

import re

import numpy as np
import pytest
from test_operators import CASES, SCHEMAS, Subject

from paddle import fluid
from paddle.fluid import layers

AXIS_LIKE = re.compile(r"(.*_)?ax[ie]s|dim[s12]?|.*_dim_idx|.*_num_col_dims")
AXIS_ATTRS = [
    (op_type, attr["name"])
    for op_type, schema in SCHEMAS.items()
    for attr in schema["attrs"]
    if AXIS_LIKE.fullmatch(attr["name"]) and op_type != "tensor_array_to_tensor"
]

# These name a place between two axes, so the rank itself is the last one.
BETWEEN_AXES = {("flatten", "axis"), ("flatten2", "axis"), ("set_value", "none_axes")}


def highest_rank(subject):
    op = subject.build()
    outputs = [names for slot, names in subject.outputs.items() if slot != "XShape"]
    return max(len(op.var(name).shape) for names in [op.inputs, *outputs] for name in names)


@pytest.mark.parametrize("op_type, attr", AXIS_ATTRS)
def test_an_attribute_outside_the_rank(op_type, attr):
    subjects = [Subject(case) for case in CASES if case.op_type == op_type and not case.error]
    # A tensor takes the attribute's place.
    subjects = [s for s in subjects if not any(re.match("Ax[ie]s", slot) for slot in s.inputs)]
    assert subjects
    [default] = [each["default"] for each in SCHEMAS[op_type]["attrs"] if each["name"] == attr]
    for subject in subjects:
        valid, rank = subject.attrs.get(attr, default), highest_rank(subject)
        is_list = isinstance(valid, list | tuple)
        beyond = rank + (max(len(valid), 1) if is_list else 1) * ((op_type, attr) in BETWEEN_AXES)
        for axis in beyond, -rank - 1, 2**31 - 1, -(2**31):
            subject.attrs[attr] = [axis, *valid[1:]] if is_list else axis
            with pytest.raises(ValueError, match=r"^.*(ax[ie]s|dim)"):
                subject.run(subject.build())


@pytest.mark.parametrize("axis", [2, -3, 2**31 - 1])
@pytest.mark.parametrize(
    "layer",
    [
        lambda x, axis: layers.concat([x, x], axis),
        lambda x, axis: layers.split(x, 2, axis)[0],
        lambda x, axis: layers.unsqueeze(layers.reshape(x, [4]), axis),
    ],
)
def test_a_fed_axis_outside_the_rank(exe, layer, axis):
    result = layer(layers.ones([2, 2], "float32"), fluid.data("axis", [1], "int32"))
    with pytest.raises(ValueError, match=rf"axis {axis} is outside \[-2, 2\)"):
        exe.run(feed={"axis": np.int32([axis])}, fetch_list=[result])


@pytest.mark.parametrize("axis, stacks", [(2, False), (-3, False), (3, True), (-4, True)])
def test_joining_an_array_outside_the_rank(axis, stacks):
    array = layers.array_write(layers.ones([2, 2], "float32"), layers.zeros([1], "int64"))
    with pytest.raises(ValueError, match=f"axis {axis} is outside"):
        layers.tensor_array_to_tensor(array, axis, use_stack=stacks)
