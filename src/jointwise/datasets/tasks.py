"""The benchmarks that train nothing, or train by a protocol of their own, by name."""

from collections.abc import Callable
from pathlib import Path

from jointwise.datasets import exercises, few_shot

TASKS: dict[str, Callable[[Path], dict[str, float]]] = {
    "repcount": exercises.repcount,
    "ui-prmd": exercises.ui_prmd,
    "few-shot": few_shot.few_shot,
}
