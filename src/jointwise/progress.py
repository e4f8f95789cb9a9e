"""Progress of long jobs. The library only reports it; the command line draws it."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

listeners: list[Callable[[str, int, int], None]] = []
"""Each is called with a task's name, the steps done and the steps in all."""


def report(task: str, done: int, total: int) -> None:
    for listener in listeners:
        listener(task, done, total)


class Counter:
    """Progress that is counted up in steps of any size, with the interface that pooch expects of a download's bar."""

    def __init__(self, task: str) -> None:
        self.task, self.done, self.total = task, 0, 0

    def update(self, steps: int) -> None:
        self.done += steps
        report(self.task, self.done, self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        report(self.task, self.total, self.total)


def tracked(task: str, items: Sequence[Item]) -> Iterator[Item]:
    """The items, with progress reported as each is finished with."""
    for done, item in enumerate(items):
        report(task, done, len(items))
        yield item
    report(task, len(items), len(items))
