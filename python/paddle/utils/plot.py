"""Curves of values that are recorded during training. Drawing them needs matplotlib."""

import os
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

__all__ = ["PlotData", "Ploter"]


@dataclass
class PlotData:
    """The points of one curve."""

    step: list[Any] = field(default_factory=list)
    value: list[Any] = field(default_factory=list)

    def append(self, step: Any, value: Any) -> None:
        self.step.append(step)
        self.value.append(value)

    def reset(self) -> None:
        self.step, self.value = [], []


class Ploter:
    """One curve for each title given. `DISABLE_PLOT=True` in the environment turns drawing off."""

    def __init__(self, *args: str) -> None:
        self._curves = {title: PlotData() for title in args}

    def append(self, title: str, step: Any, value: Any) -> None:
        """Adds a point to the curve called `title`."""
        if title not in self._curves:
            raise ValueError(f"There is no curve {title!r}. The curves are {list(self._curves)}.")
        self._curves[title].append(step, value)

    def plot(self, path: str | os.PathLike[str] | None = None) -> None:
        """Draws the curves into the image file `path`, or else into the notebook's cell."""
        if os.environ.get("DISABLE_PLOT") == "True":
            return
        pyplot = import_module("matplotlib.pyplot")
        figure, axes = pyplot.subplots()
        pyplot.close(figure)  # Else pyplot keeps every figure, and a notebook shows it twice.
        for title, curve in self._curves.items():
            if curve.step:
                is_sparse = len(curve.step) <= 50  # A single point would not show as a line.
                style = {"marker": "o"} if is_sparse else {"linewidth": 0.8}
                axes.plot(curve.step, curve.value, label=title, **style)
        axes.set_xlabel("step")
        axes.grid(alpha=0.3)
        if axes.lines:
            axes.legend(loc="best")
        if path is None:
            notebook = import_module("IPython.display")
            notebook.clear_output(wait=True)
            notebook.display(figure)
        else:
            figure.savefig(path)

    def reset(self) -> None:
        """Empties every curve."""
        for curve in self._curves.values():
            curve.reset()
