"""One fuzzing trial: a valid use of an operator, spoiled in a few ways, built and run."""

import signal
from collections import defaultdict
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from random import Random

import mutations
import numpy as np
from op_programs import PROGRAMS
from test_operators import CASES, SCHEMAS, Subject

from paddle import fluid
from paddle.fluid import core, layers
from paddle.fluid.single_op import Input

# These use sockets. tests/fuzz/messages.cc fuzzes what a server and a trainer read from theirs.
ON_THE_NETWORK = {
    *("c_allreduce_sum", "c_broadcast", "c_allgather"),
    *("join_servers", "send", "recv", "listen_and_serv"),
}
OP_TYPES = sorted(set(SCHEMAS) - ON_THE_NETWORK)
NEVER_SPOILED = {"file_path", "sub_block", "forward_callable_id", "backward_callable_id"}
FLOATING = {getattr(core.VarDesc.VarType, name) for name in ("FP16", "BF16", "FP32", "FP64")}


class EndlessLoop(Exception):
    """A spoiled `while` may well never end, but must be interruptible."""


@contextmanager
def interrupted_soon():
    def interrupt(*_):
        raise EndlessLoop

    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@contextmanager
def in_branch():
    """There, a wrong size is an error only once the branch runs."""
    with layers.Switch() as switch, switch.case(layers.ones([1], "bool")):
        yield


def narrowed(value):
    is_wide = value.array.dtype == np.float64
    return replace(value, array=value.array.astype(np.float32)) if is_wide else value


def run(program, inputs, fetches, executor):
    scope, feed = core.Scope(), {}
    for name, value in inputs.items():
        if not isinstance(value, Input):
            feed[name] = value
        elif value.rows is None:
            feed[name] = core.LoDTensor()
            feed[name].set(value.array)
            feed[name].set_recursive_sequence_lengths(value.lengths)
        else:
            sparse = scope.var(name).get_selected_rows()
            sparse.set_rows(value.rows)
            sparse.set_height(value.height)
            sparse.get_tensor().set(value.array)
    executor.run(program, feed, fetches, scope=scope, return_numpy=False)


def declare(name, value, sizes):
    """`sizes` may leave the "rows" unknown, all sizes "unknown", or even the rank "hidden"."""
    shape = list(value.array.shape)
    settings = {"lod_level": len(value.lengths)}
    if value.rows is not None:
        shape[0] = value.height
        settings = {"type": core.VarDesc.VarType.SELECTED_ROWS, "persistable": True}
    shapes = {"rows": [-1, *shape[1:]], "unknown": [-1] * len(shape), "hidden": []}
    block = fluid.default_main_program().global_block()
    return block.create_var(
        name=name, shape=shapes.get(sizes, shape), dtype=value.array.dtype, **settings
    )


def assigned(var, value):
    """Makes the variable a constant, if it can be one. Passes then compute with its elements."""
    array = value.array
    if value.lengths or value.rows is not None or max(array.shape) >= 2**31:
        return False
    kind = "fp64_values" if array.dtype.kind == "f" else "int64_values"
    elements = array.ravel().astype("float64" if array.dtype.kind == "f" else "int64").tolist()
    attrs = {"shape": list(array.shape), "dtype": int(var.dtype), kind: elements}
    var.block.append_op("assign_value", {}, {"Out": var}, attrs)
    var.desc.set_shape([])  # Or the build would refuse what a loaded program can hold.
    return True


def reshaped_late(random, var, inputs):
    """Gives the variable its shape in mid-run, when a LoD may turn out not to fit its rows.

    Returns the variable to feed instead.
    """
    value = inputs[var.name]
    if value.rows is not None or value.array.size == 0:
        return var
    flat, shape = f"{var.name}.flat", f"{var.name}.shape"
    inputs[flat], inputs[shape] = inputs.pop(var.name), Input(np.int64(value.array.shape))
    if value.lengths and random.random() < 0.5:
        lengths = mutations.lengths_for(random, value.array.size, len(value.lengths))
        inputs[flat] = Input(value.array.ravel(), lengths)
    given = {
        "X": declare(flat, inputs[flat], "rows"),
        "Shape": declare(shape, inputs[shape], "known"),
    }
    var.block.append_op("reshape", given, {"Out": var})
    return given["X"]


def gradient_names(targets, sources):
    targets = [var for var in targets if var.dtype in FLOATING]
    found = fluid.gradients(targets, sources) if targets and sources else []
    return [var.name for var in found if var is not None]


def spoilable_attrs(op_type):
    return [attr for attr in SCHEMAS[op_type]["attrs"] if attr["name"] not in NEVER_SPOILED]


class Trials:
    """`run(seed)` always makes the same trial. It calls `note` with what it is about to do, and
    adds to `reached` "forward" and "gradient" once those kernels have run to their end."""

    def __init__(self, folder):
        fluid.set_flags({"FLAGS_paddle_num_threads": 1})
        self.subjects = defaultdict(list)
        for case in CASES:
            if not case.error:
                self.subjects[case.op_type].append(Subject(case))
        self.programs = defaultdict(list)
        for build in PROGRAMS:
            self._add_program(build, folder)

    def run(self, seed, reached, note=lambda *parts: None):
        random, op_type = Random(seed), OP_TYPES[seed % len(OP_TYPES)]
        fluid.set_flags({"FLAGS_graph_passes": random.random() < 0.8})
        fluid.set_flags({"FLAGS_cpu_vector_level": random.choice(core.vector_levels())})
        spoil = self._spoil_case if op_type in self.subjects else self._spoil_program
        with fluid.program_guard(fluid.Program(), fluid.Program()), fluid.unique_name.guard():
            spoil(random, op_type, reached, note)

    def _add_program(self, build, folder):
        inputs = {}

        def feed(name, array, lengths=()):
            if isinstance(array, list):
                inputs[name] = array
                return fluid.data(name, [None], "string")
            inputs[name] = narrowed(Input(array, lengths))
            return declare(name, inputs[name], "rows")

        program = fluid.Program()
        with fluid.program_guard(program, fluid.Program()), fluid.unique_name.guard():
            outputs = build(feed, folder)
            sources = [program.global_block().var(name) for name in inputs]
            gradients = gradient_names(outputs, sources)
        fetches = [var.name for var in outputs]
        run(program, inputs, fetches, fluid.Executor(fluid.CPUPlace()))
        for op_type in {op.type for block in program.blocks for op in block.ops}:
            saved = program.desc.serialize_to_string()
            self.programs[op_type].append((saved, inputs, fetches, gradients))

    def _spoil_program(self, random, op_type, reached, note):
        """Edits a finished program, as a damaged file would have it."""
        saved, inputs, fetches, gradients = random.choice(self.programs[op_type])
        program, inputs = fluid.Program.parse_from_string(saved), dict(inputs)
        ops = [op for block in program.blocks for op in block.ops]
        op = random.choice([op for op in ops if op.type in (op_type, f"{op_type}_grad")]).desc
        names = sorted({name for block in program.blocks for name in block.vars})
        for _ in range(random.choice([1, 1, 2, 3])):
            kind, attrs = random.randrange(4), spoilable_attrs(op_type)
            if kind == 0 and attrs:
                attr = random.choice(attrs)
                old = op.attr(attr["name"]) if op.has_attr(attr["name"]) else attr["default"]
                op._set_attr(attr["name"], mutations.spoil_attribute(random, attr, old))
                note(attr["name"], op.attr(attr["name"]))
            elif kind == 1:
                slots = [(op.input, op.set_input, slot) for slot in op.input_names()]
                slots += [(op.output, op.set_output, slot) for slot in op.output_names()]
                get, put, slot = random.choice(slots)
                other = random.choice([*names, "@EMPTY@", "undeclared"])
                put(slot, random.choice([get(slot)[1:], [*get(slot), other], [other], [other]]))
                note(op.type(), slot, get(slot))
            else:
                name = random.choice([n for n in inputs if isinstance(inputs[n], Input)])
                inputs[name] = mutations.spoil_input(random, inputs[name])
                var = program.global_block().var(name).desc
                var.set_dtype(fluid.framework.convert_np_dtype_to_dtype_(inputs[name].array.dtype))
                var.set_shape([-1] * inputs[name].array.ndim)
                note(name, inputs[name])
        executor = fluid.Executor(fluid.CPUPlace())
        with interrupted_soon() if any(op.type == "while" for op in ops) else nullcontext():
            for part, wanted in ("forward", fetches), ("gradient", gradients):
                if wanted:
                    run(program, inputs, wanted, executor)
                    reached.add(part)

    def _spoil_case(self, random, op_type, reached, note):
        subject = random.choice(self.subjects[op_type])
        convert = narrowed if random.random() < 0.8 else lambda value: value
        slots = {slot: list(values) for slot, values in subject.inputs.items()}
        valid = {n: convert(v) for values in subject.inputs.values() for n, v in values.items()}
        inputs, attrs, outputs = dict(valid), dict(subject.attrs), dict(subject.outputs)
        for _ in range(random.choice([1, 1, 1, 2, 2, 3, 5])):
            spoil_use(random, op_type, slots, inputs, attrs, outputs)
        sizes = random.choice(["known", "rows", "unknown", "hidden", "constant", "fed"])
        setting = random.choice(["plain", "plain", "branch", "branch", "saved by Paddle 2"])
        note(sizes, setting, attrs, slots, outputs, inputs)

        program, executor = fluid.default_main_program(), fluid.Executor(fluid.CPUPlace())
        block = program.global_block()
        sources = [declare(name, value, sizes) for name, value in inputs.items()]
        if sizes == "constant":
            inputs = {name: v for name, v in inputs.items() if not assigned(block.var(name), v)}
        if sizes == "fed":
            sources = [reshaped_late(random, var, inputs) for var in sources]
        fetches = sorted({name for names in outputs.values() for name in names})
        targets = [block.create_var(name=name) for name in fetches]
        with in_branch() if setting == "branch" else nullcontext():
            program.current_block().append_op(op_type, slots, outputs, attrs)
        if setting == "saved by Paddle 2":
            program.desc._set_version(2006002)

        # A plan that was compiled for valid inputs must notice the spoiled ones too.
        if sizes in ("unknown", "hidden") and valid.keys() == inputs.keys():
            with suppress(core.EnforceNotMet):
                run(program, valid, fetches, executor)
        run(program, inputs, fetches, executor)
        reached.add("forward")
        for _ in range(random.choice([1, 1, 1, 2]) if SCHEMAS[op_type]["differentiable"] else 0):
            fetches = gradient_names(targets, sources)
            if fetches:
                note("gradients", fetches)
                run(program, inputs, fetches, executor)
                reached.add("gradient")
            targets = [block.var(name) for name in fetches]


def spoil_use(random, op_type, slots, inputs, attrs, outputs):
    """Changes one thing about a use of the operator, in place."""
    schema, kind = SCHEMAS[op_type], random.randrange(16)
    if kind < 5 and inputs:
        name = random.choice(list(inputs))
        inputs[name] = mutations.spoil_input(random, inputs[name])
    elif kind < 9 and inputs:
        inputs.update(zip(list(inputs), mutations.spoil_together(random, list(inputs.values()))))
    elif kind < 14 and spoilable_attrs(op_type):
        attr = random.choice(spoilable_attrs(op_type))
        old = attrs.get(attr["name"], attr["default"])
        attrs[attr["name"]] = mutations.spoil_attribute(random, attr, old)
    elif kind < 15 and schema["inputs"]:
        slot, added = random.choice(schema["inputs"])["name"], f"added.{len(inputs)}"
        inputs[added] = random.choice([mutations.any_input(random), *list(inputs.values())[:1]])
        names = slots.get(slot, [])
        slots[slot] = random.choice([names[1:], [*names, added], [added]] if names else [[added]])
    else:
        slot = random.choice(list(outputs))
        outputs[slot] = random.choice([outputs[slot][1:], [*outputs[slot], f"{slot}.added"]])
