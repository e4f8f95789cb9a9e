"""Tying the names in a recording's labels to its tracked people."""

from dataclasses import replace

from jointwise.data import JointwiseError, Recording
from jointwise.data.errors import listed, warn
from jointwise.prepare.people import person_names, track


def with_people_tracked(recording: Recording) -> Recording:
    """The recording with its people tracked, and each segment's person one of their names or None."""
    clip = track(recording.clip)
    names = person_names(clip)
    named = {segment.person for segment in recording.segments if segment.person}
    if named <= set(names):
        return replace(recording, clip=clip)
    own = named if len(named) == 1 else named & {*names, recording.subject}
    if clip.people > 1 or not own:
        raise JointwiseError(
            f"{clip.name}: its labels name {listed(sorted(named))}, but its people are {listed(names)}; "
            "use those names, or for a file of one person, give theirs as its subject"
        )
    if others := named - own:
        warn(f"{clip.name}: it shows one person, so the labels of {listed(sorted(others))} are left out")
    segments = (replace(segment, person=None) for segment in recording.segments if segment.person not in others)
    return replace(recording, clip=clip, segments=tuple(segments))
