"""Rewrites a forward pass to compute in half precision.

No variable changes its dtype. A rewritten op reads and writes half *twins* of its variables, and a
cast after it fills the original, which runs only if something reads that.
"""

from collections.abc import Collection

from paddle.fluid import core
from paddle.fluid.contrib.mixed_precision.fp16_lists import AutoMixedPrecisionLists
from paddle.fluid.framework import Block, Operator, Parameter, Program, VarType

_SUFFIXES = {VarType.FP16: "cast_fp16", VarType.BF16: "cast_bf16"}

# batch_norm takes half images with float32 parameters and statistics.
_ONLY_SLOTS = {"batch_norm": {"X", "Y"}}


def insert_casts(
    program: Program, lists: AutoMixedPrecisionLists, dtype: VarType, no_grad: Collection[str]
) -> None:
    """Rewrites the ops after the last backward pass. Earlier ones have their gradients already."""
    ops = program.global_block().ops
    done = [index for index, op in enumerate(ops) if op._has_role(core.OpRole.Backward)]
    _BlockRewriter(program.global_block(), lists, dtype, no_grad).run(max(done, default=-1) + 1)


class _BlockRewriter:
    def __init__(
        self, block: Block, lists: AutoMixedPrecisionLists, dtype: VarType, no_grad: Collection[str]
    ) -> None:
        self._block = block
        self._lists = lists
        self._dtype = dtype
        self._no_grad = no_grad
        self._position = 0  # Where the next cast goes.
        self._has_twin: set[str] = set()  # The variables whose twin holds their present value.
        self._born_half: set[str] = set()  # Those of them that were computed as the twin.

    def run(self, first: int) -> None:
        self._position = first
        for op in self._block.ops[first:]:
            if op.has_attr("sub_block"):
                inner = self._block.program.block(op.attr("sub_block"))
                _BlockRewriter(inner, self._lists, self._dtype, self._no_grad).run(0)
            in_half = self._runs_in_half(op)
            if in_half:
                self._read_twins(op)
            self._position += 1
            self._has_twin.difference_update(op.output_arg_names)
            self._born_half.difference_update(op.output_arg_names)
            if in_half:
                self._write_twins(op)

    def _runs_in_half(self, op: Operator) -> bool:
        inputs = [
            name for slot in op.input_names for name in self._floats(op, slot, op.input(slot))
        ]
        if (
            not inputs
            or op.has_attr("sub_block")
            or op._has_role(core.OpRole.Optimize)
            or op._has_role(core.OpRole.LRSched)
            or self._lists.black_varnames.intersection(op.input_arg_names + op.output_arg_names)
        ):
            return False
        if op.type in self._lists.white_list:
            return True
        # Only parameters are rounded to suit another input: a mask of -1e9 would become infinite.
        others = [name for name in inputs if name not in self._born_half]
        return (
            op.type in self._lists.gray_list
            and len(others) < len(inputs)
            and all(isinstance(self._block._var_recursive(name), Parameter) for name in others)
        )

    def _floats(self, op: Operator, slot: str, names: list[str]) -> list[str]:
        """Those of a slot's variables that would be replaced by their twins."""
        if slot == "XShape" or slot not in _ONLY_SLOTS.get(op.type, {slot}):
            return []
        return [name for name in names if self._block._var_recursive(name).dtype == VarType.FP32]

    def _read_twins(self, op: Operator) -> None:
        for slot in op.input_names:
            floats = self._floats(op, slot, op.input(slot))
            for name in floats:
                if name not in self._has_twin:
                    self._cast(name, self._twin(name))
                    self._has_twin.add(name)
            op.desc.set_input(slot, self._twins(op.input(slot), floats))

    def _write_twins(self, op: Operator) -> None:
        for slot in op.output_names:
            floats = self._floats(op, slot, op.output(slot))
            op.desc.set_output(slot, self._twins(op.output(slot), floats))
            for name in floats:
                self._cast(self._twin(name), name)
                # A gradient that is stopped or clipped at the variable must not go round it.
                var = self._block._var_recursive(name)
                if not (var.stop_gradient or var.error_clip or name in self._no_grad):
                    self._has_twin.add(name)
                    self._born_half.add(name)

    def _twins(self, names: list[str], floats: list[str]) -> list[str]:
        return [self._twin(name) if name in floats else name for name in names]

    def _twin(self, name: str) -> str:
        var = self._block._var_recursive(name)
        twin = f"{name}.{_SUFFIXES[self._dtype]}{self._block.idx or ''}"
        if not self._block.has_var(twin):
            self._block.create_var(
                name=twin,
                shape=var.shape,
                dtype=self._dtype,
                lod_level=var.lod_level,
                stop_gradient=var.stop_gradient,
            )
        return twin

    def _cast(self, source: str, target: str) -> None:
        var = self._block._var_recursive
        attrs = {"in_dtype": var(source).dtype, "out_dtype": var(target).dtype}
        self._block._insert_op(self._position, "cast", {"X": source}, {"Out": target}, attrs)
        self._position += 1
