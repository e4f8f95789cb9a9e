"""Per-frame features and repetitions as tables with named columns."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from jointwise.data import Clip, JointwiseError, Recording, Segment
from jointwise.features.histograms import FEATURES, select
from jointwise.features.jkrf import JKRF
from jointwise.features.joint_groups import JointGroups
from jointwise.features.motion import Motion, lagged, step_frames
from jointwise.io.parsing.cells import write_table
from jointwise.parallel import blocks
from jointwise.prepare import Preparation, Selection
from jointwise.prepare.anatomy import with_tree
from jointwise.prepare.people import choose_actors, track

MOST_CELLS = 500_000_000


def feature_table(clip: Clip, features: Sequence[str] | None = None) -> pd.DataFrame:
    """Per-frame features of a clip's main actor, in body sizes with y up. The index is seconds from their first frame.

    Args:
        clip: Any clip. Above 30 frames a second it is resampled to 30.
        features: Names of JKRF or HLPF features or of their families; by default all 36 of JKRF.
    """
    if np.isnan(clip.trusted()).all():
        raise JointwiseError(f"{clip.name}: nobody is in it with enough confidence, so it has no features")
    preparation = Preparation.learn([clip], [""], Selection(people=1))
    poses, rate = preparation.apply(clip), preparation.rate
    assert poses is not None
    joint_groups = JointGroups.learn(poses[:, 0], preparation.skeleton)
    chosen = JKRF if features is None else [FEATURES[name] for name in select(list(FEATURES.values()), features)]
    columns = [column for feature in chosen for column in feature.columns(joint_groups)]
    if len(poses) * len(columns) > MOST_CELLS:
        raise JointwiseError(
            f"{clip.name}: {len(poses):,} frames of {len(columns):,} features are too many; choose some with `features`"
        )
    values, frames = np.empty((len(poses), len(columns)), dtype=np.float32), np.arange(len(poses))
    for block in blocks(len(poses), 512):
        motion = Motion(lagged(poses[:, 0], frames[block], step_frames(rate)), joint_groups)
        values[block] = np.concatenate([feature(motion) for feature in chosen]).T
    edges, first = clip.frame_edges(), int(clip.seen.any(axis=(1, 2)).argmax())
    seconds = frames / rate + (first / rate if edges is None else edges[first])
    return pd.DataFrame(values, pd.Index(seconds, name="seconds"), columns)


def repetition_table(clip: Clip, segments: Sequence[Segment]) -> pd.DataFrame:
    """A row a segment: its number among its kind, its duration, and each joint's range of angle in degrees.

    A joint's angle lies between the bone to its parent and the bone to a child. Ranges are from the 2nd to the 98th
    percentile, so that a stray frame does not set them. In 2D they are angles in the image.
    """
    recording = Recording(track(clip), ())
    skeleton, bones = with_tree(clip.skeleton, recording.clip.trusted())
    parent_of = dict(bones.tolist())
    hinges = [[child, joint, parent_of[joint]] for child, joint in parent_of.items() if joint in parent_of]
    columns = ["path", "person", "label", "score", "start_frame", "end_frame", "start", "end"]
    table = pd.DataFrame(segment_rows(clip, segments), columns=columns).astype({"start": float, "end": float})
    table.insert(3, "repetition", table.groupby(["label", "person"], dropna=False).cumcount() + 1)
    table["duration"] = table["end"] - table["start"]
    cuts = [choose_actors(recording.cut(segment), 1, "active").trusted()[:, 0] for segment in segments]
    ranges = {
        "range of " + "-".join(skeleton.joints[joint] for joint in reversed(hinge)): [
            _angle_range(cut[:, hinge]) for cut in cuts
        ]
        for hinge in hinges
    }
    return pd.concat([table, pd.DataFrame(ranges)], axis=1)


def _angle_range(points: np.ndarray) -> float:
    first, second = points[:, 0] - points[:, 1], points[:, 2] - points[:, 1]
    sizes = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    cosines = (first * second).sum(axis=1)[sizes > 0] / sizes[sizes > 0]
    return float(np.ptp(np.percentile(np.degrees(np.arccos(cosines.clip(-1, 1))), (2, 98)))) if len(cosines) else np.nan


def segment_rows(clip: Clip, segments: Sequence[Segment]) -> list[dict[str, Any]]:
    """As ``segment --json`` prints them. ``start`` and ``end`` are seconds, or None where the rate is unknown."""
    edges = clip.frame_edges()
    return [
        {"path": clip.name, "person": segment.person, "label": segment.label, "score": round(segment.score, 4)}
        | {"start_frame": segment.start_frame, "end_frame": segment.end_frame}
        | {
            name: None if edges is None else round(float(edges[frame - clip.first_frame]), 6)
            for name, frame in (("start", segment.start_frame), ("end", segment.end_frame))
        }
        for segment in segments
    ]


def write_frames(tables: Sequence[pd.DataFrame], path: str | os.PathLike[str]) -> None:
    write_frame(pd.concat(tables), path)


def write_frame(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table as CSV for spreadsheets, with empty cells for missing values."""

    def cell(value: Any) -> Any:
        return "" if pd.isna(value) else f"{value:.9g}" if isinstance(value, float | np.floating) else value

    write_table(path, list(table.columns), ([cell(value) for value in row] for row in table.itertuples(False, None)))
