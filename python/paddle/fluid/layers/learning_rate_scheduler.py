"""Learning-rate schedules. Each returns a Variable for an optimizer's `learning_rate`.

A program's schedules share one count of its completed training steps, which checkpoints hold.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from paddle.fluid import unique_name
from paddle.fluid.framework import Variable, default_main_program
from paddle.fluid.initializer import Constant
from paddle.fluid.layer_helper import LayerHelper, apply_op

__all__ = [
    "autoincreased_step_counter",
    "cosine_decay",
    "exponential_decay",
    "inverse_time_decay",
    "linear_lr_warmup",
    "natural_exp_decay",
    "noam_decay",
    "piecewise_decay",
    "polynomial_decay",
]


def autoincreased_step_counter(
    counter_name: str | None = None, begin: int = 1, step: int = 1
) -> Variable:
    """An int64 that starts at `begin - 1`, and grows by `step` at the start of every run.

    A run that fails, or that of a `clone(for_test=True)`, leaves it alone.
    """
    helper = LayerHelper("global_step_counter")
    counter, is_new = helper.create_or_get_global_variable(
        counter_name or "@STEP_COUNTER@",
        dtype="int64",
        shape=[1],
        persistable=True,
        stop_gradient=True,
        belong_to_optimizer=True,
    )
    if is_new:
        helper.set_variable_initializer(counter, Constant(begin - 1))
        with helper.main_program._lr_schedule_guard():
            counter.block._prepend_op(
                "increment", {"X": counter}, {"Out": counter}, {"step": float(step)}
            )
    return counter


def _decay_step_counter(begin: int = 0) -> Variable:
    """The step's number as a float32. The first schedule of a program decides `begin`."""
    return autoincreased_step_counter("@LR_DECAY_COUNTER@", begin).astype("float32")


def exponential_decay(
    learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
) -> Variable:
    """`learning_rate * decay_rate ** t`, with t = `step / decay_steps`, floored if `staircase`."""
    with _schedule() as step:
        return learning_rate * decay_rate ** _periods(step, decay_steps, staircase)


def natural_exp_decay(
    learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
) -> Variable:
    """`learning_rate * exp(-decay_rate * t)`, with t as in `exponential_decay`."""
    with _schedule() as step:
        exponent = -decay_rate * _periods(step, decay_steps, staircase)
        return learning_rate * apply_op("exp", {"X": exponent})


def inverse_time_decay(
    learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
) -> Variable:
    """`learning_rate / (1 + decay_rate * t)`, with t as in `exponential_decay`."""
    with _schedule() as step:
        return learning_rate / (1 + decay_rate * _periods(step, decay_steps, staircase))


def polynomial_decay(
    learning_rate: float,
    decay_steps: int,
    end_learning_rate: float = 0.0001,
    power: float = 1.0,
    cycle: bool = False,
) -> Variable:
    """Falls to `end_learning_rate` as `(1 - step / decay_steps) ** power`, and stays there.

    With `cycle`, the end moves to the next multiple of `decay_steps` each time it is passed.
    """
    with _schedule() as step:
        progress = _periods(step, decay_steps)
        if cycle:
            progress = progress / _switch(step, 1, 1.0, apply_op("ceil", {"X": progress}))
        else:
            progress = _switch(step, decay_steps, progress, 1.0)
        return (learning_rate - end_learning_rate) * (1 - progress) ** power + end_learning_rate


def piecewise_decay(boundaries: Sequence[int], values: Sequence[float]) -> Variable:
    """`values[i]` for the first i with `step < boundaries[i]`, or else the last value."""
    if len(values) != len(boundaries) + 1:
        raise ValueError(
            f"{len(boundaries)} boundaries need {len(boundaries) + 1} values, "
            f"but there are {len(values)}."
        )
    with _schedule() as step:
        rate = _constant(values[-1])
        for boundary, value in reversed(list(zip(boundaries, values))):
            rate = _switch(step, boundary, float(value), rate)
        return _stored(rate, "learning_rate")


def noam_decay(d_model: int, warmup_steps: int, learning_rate: float = 1.0) -> Variable:
    """The Transformer's schedule: a linear rise for `warmup_steps`, then `step ** -0.5`."""
    with _schedule(begin=1) as step:
        lower = apply_op("elementwise_min", {"X": step**-0.5, "Y": step * warmup_steps**-1.5})
        return lower * float(learning_rate * d_model**-0.5)


def cosine_decay(learning_rate: float, step_each_epoch: int, epochs: int) -> Variable:
    """Half a cosine from `learning_rate` to 0 over `epochs`, changing once an epoch."""
    with _schedule() as step:
        angle = _periods(step, step_each_epoch, staircase=True) * (math.pi / epochs)
        return 0.5 * learning_rate * (apply_op("cos", {"X": angle}) + 1)


def linear_lr_warmup(
    learning_rate: float | Variable, warmup_steps: int, start_lr: float, end_lr: float
) -> Variable:
    """A line from `start_lr` towards `end_lr` for `warmup_steps`, and then `learning_rate`."""
    with _schedule() as step:
        line = start_lr + (end_lr - start_lr) * _periods(step, warmup_steps or 1)
        return _stored(_switch(step, warmup_steps, line, learning_rate), "learning_rate_warmup")


@contextmanager
def _schedule(begin: int = 0) -> Iterator[Variable]:
    with default_main_program()._lr_schedule_guard():
        yield _decay_step_counter(begin)


def _constant(value: float) -> Variable:
    attrs = {"shape": [1], "value": float(value)}
    return apply_op("fill_constant", {}, attrs, stop_gradient=True)


def _periods(step: Variable, length: float, staircase: bool = False) -> Variable:
    if not length > 0:
        raise ValueError(f"A schedule's number of steps must be above 0, but is {length}.")
    # A true division: 41 times the float32 reciprocal of 41 would floor to 0.
    periods = step / _constant(length)
    return apply_op("floor", {"X": periods}) if staircase else periods


def _switch(
    step: Variable, boundary: float, before: float | Variable, after: float | Variable
) -> Variable:
    """`before` while `step < boundary`, and `after` from then on."""
    is_before = (step < _constant(boundary)).astype("float32")
    return is_before * before + (1 - is_before) * after


def _stored(rate: Variable, name: str) -> Variable:
    """Keeps the rate in a persistable, since Fluid's checkpoints have one of this name."""
    helper = LayerHelper("schedule")
    if helper.main_program.global_block().has_var(name):
        name = unique_name.generate(f"{name}_copy")
    stored = helper.create_global_variable(True, name=name, shape=[1], stop_gradient=True)
    helper.set_variable_initializer(stored, Constant(0.0))
    return apply_op("assign", {"X": rate}, out=stored)
