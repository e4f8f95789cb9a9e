"""Keeping a gesture from firing again too soon."""

from collections.abc import Mapping

from jointwise.detect.events import Event


class Cooldown:
    """Drops an action that starts within some frames, by its label, of the end of the same person's last such one."""

    def __init__(self, frames: Mapping[str, float]) -> None:
        self._frames = frames
        self._ready: dict[tuple[str | None, str], float] = {}
        self._dropped: set[tuple[str | None, str]] = set()

    def __call__(self, events: list[Event]) -> list[Event]:
        kept = []
        for event in events:
            key = event.person, event.label
            if event.event == "start" and event.frame < self._ready.get(key, 0):
                self._dropped.add(key)
            elif key in self._dropped:
                self._dropped.remove(key)
            else:
                kept.append(event)
                if event.event == "end" and self._frames.get(event.label):
                    self._ready[key] = event.frame + self._frames[event.label]
        return kept
