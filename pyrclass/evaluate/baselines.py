"""The models that any other should beat."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.evaluate.task import Task, whole_frame
from pyrclass.evaluate.workflows import Workflow, workflow


class Constant:
    """Predicts the commonest class with the classes' shares, or the mean."""

    def __init__(
        self, formula: str, data: Any, *, classifies: bool, engine: str, seed: Any
    ) -> None:
        frame = whole_frame(formula, data)
        frame = frame.with_classes() if classifies else frame
        assert frame.design.response is not None and frame.y is not None
        self.design = replace(frame.design, variables=(), terms=(), offsets=())
        self.levels, self.has_probabilities = frame.design.response.categories, classifies
        size = len(self.design.levels)
        self._shares = np.bincount(frame.codes, minlength=size) / len(frame) if classifies else None
        self._mean = frame.y.mean()

    def predict(self, frame: ModelFrame, type: str | None = None, *, seed: Any = None) -> Any:
        if self._shares is None:
            return self.design.numbers(np.full(len(frame), self._mean), frame.index)
        if type == "prob":
            return self.design.by_class(np.tile(self._shares, (len(frame), 1)), frame.index)
        return self.design.classes(np.full(len(frame), self._shares.argmax()), frame.index)


def baselines(task: Task, steps: dict[str, Any]) -> dict[str, Workflow]:
    """The regression imputes, so that it costs the comparison no rows."""
    if not task.size:
        return {"mean": workflow(Constant, classifies=False)}
    name = "logistic" if task.size == 2 else "multinom"
    regression = workflow(name, **steps)
    if not task.complete.all():
        regression = workflow(regression, preprocess=[*regression.preprocess, "impute"])
    return {name: regression, "majority": workflow(Constant, classifies=True)}
