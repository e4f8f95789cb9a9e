"""The descriptors of the default model: which signals, summed up in which way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from jointwise.features.fusion.sampling import Samples, sample
from jointwise.features.fusion.signals import SIGNALS
from jointwise.features.fusion.summaries import Convolutions, Course, Covariance, Deviation, Quantiles, Words
from jointwise.features.jkrf import kinetic
from jointwise.features.joint_groups import JointGroups
from jointwise.features.motion import step_frames
from jointwise.parallel import parallel_map
from jointwise.prepare import Preparation
from jointwise.prepare.orientation import mirror, on_ground, turn
from jointwise.store.parts import stored

SAMPLES, WARP = 24, 0.5
_CLIPS_TO_LEARN_FROM = 128
_MAX_PAIRS, _MAX_TRIPLETS = 66, 35

# What each descriptor tells, its summary, its signals, and its weight before the training data has its say.
ONE_PERSON: Sequence[tuple[str, Any, Sequence[str], float]] = (
    ("speeds and energies", Words, [feature.name for feature in kinetic.FEATURES], 2),
    ("limb directions with the pattern of movement", Covariance, ["bearing", "velocity_pattern"], 1),
    ("posture with movement", Covariance, ["pose", "velocity_on_body"], 1),
    ("velocity with acceleration", Covariance, ["velocity", "acceleration"], 1),
    ("rhythm of the limbs' velocity", Convolutions, ["velocity_on_body"], 1),
    ("rhythm of the posture", Convolutions, ["pose"], 1),
    ("order of the limbs' movements", Words, ["velocity_on_body"], 1),
    ("order of changes in limb direction", Words, ["bearing_change"], 1),
    ("direction of travel", Quantiles, ["course"], 1),
    ("which joints move most", Quantiles, ["effort_pattern"], 1),
    ("range of movement", Quantiles, ["sway"], 1),
    ("heights", Quantiles, ["height"], 1),
    ("distances between joints", Quantiles, ["separation"], 1),
    ("swing of the limbs", Deviation, ["bearing"], 1),
    ("bending", Deviation, ["bending"], 1),
    ("course of the velocity", Course, ["velocity"], 1),
    ("duration", Course, ["duration"], 1),
)
BETWEEN_PEOPLE: Sequence[tuple[str, Any, Sequence[str], float]] = (
    ("distances between people", Quantiles, ["nearness"], 2),
    ("course of the distances between people", Course, ["nearness"], 2),
    ("approach and retreat", Course, ["approach"], 2),
    ("movement with the other's", Covariance, ["velocity", "partner_velocity", "nearness"], 2),
)


@stored("descriptor", "meaning summary signals weight")
@dataclass(frozen=True)
class Descriptor:
    """A learned summary of some signals, with its meaning in words and its prior weight."""

    meaning: str
    summary: Any
    signals: tuple[str, ...]
    weight: float


@stored("descriptor-bank", "descriptors joint_groups rate together turns samples warp step")
@dataclass(frozen=True)
class DescriptorBank:
    """Turns prepared poses into one feature vector a descriptor.

    Attributes:
        descriptors: The descriptors.
        joint_groups: The pairs and triplets of joints.
        rate: Frames a second of the poses.
        together: Whether clips show several people. Each person is then described together with their nearest
            partner, and the descriptions are averaged into two roles: the more active people, and the others.
        turns: Whether a person may be turned to face their partner.
        samples: The moments at which a clip is sampled.
        warp: The share of those that is placed by distance moved, so that idle ends and pauses count for less.
        step: Frames from a moment to its two neighbours.
    """

    descriptors: tuple[Descriptor, ...]
    joint_groups: JointGroups
    rate: float
    together: bool
    turns: bool
    samples: int
    warp: float
    step: int

    @classmethod
    def learn(
        cls,
        clips: Sequence[np.ndarray],
        preparation: Preparation,
        rng: np.random.Generator,
        n_jobs: int | None = None,
    ) -> DescriptorBank:
        """Learn from some of the ``(frames, people, joints, dims)`` clips, half of them mirrored."""
        skeleton, rate = preparation.skeleton, preparation.rate
        together, turns = preparation.people > 1, preparation.body.heading is not None
        chosen = np.resize(rng.permutation(len(clips)), min(2 * len(clips), _CLIPS_TO_LEARN_FROM))
        some = [clips[at] for at in chosen.tolist()]
        some[len(some) // 2 :] = [mirror(poses, skeleton) for poses in some[len(some) // 2 :]]
        sampling = SAMPLES, step_frames(rate), WARP
        samples, seconds, _ = _viewpoints(some, rate, together, turns, sampling)
        joint_groups = JointGroups.learn(samples[1, :, 0], skeleton, _MAX_PAIRS, _MAX_TRIPLETS)
        motion = Samples(samples, seconds, joint_groups)
        table = [*ONE_PERSON, *(BETWEEN_PEOPLE if together else ())]
        # A skeleton of one or two joints has no pairs or triplets.
        table = [row for row in table if all(motion[SIGNALS[name]].size for name in row[2])]

        def learn_descriptor(job: tuple[tuple[str, Any, Sequence[str], float], np.random.Generator]) -> Descriptor:
            (meaning, summary, signals, weight), seed = job
            return Descriptor(
                meaning, summary.learn([motion[SIGNALS[name]] for name in signals], seed), tuple(signals), weight
            )

        descriptors = parallel_map(learn_descriptor, zip(table, rng.spawn(len(table)), strict=True), n_jobs)
        return cls(tuple(descriptors), joint_groups, rate, together, turns, SAMPLES, WARP, step_frames(rate))

    def describe(self, clips: Sequence[np.ndarray]) -> list[np.ndarray]:
        """For each descriptor, ``(2, clips, values)``: of the clips, and of their mirror images."""
        samples, seconds, roles = _viewpoints(
            clips, self.rate, self.together, self.turns, (self.samples, self.step, self.warp)
        )
        both = np.concatenate([samples, mirror(samples, self.joint_groups.skeleton)], axis=1)
        motion, described = Samples(both, seconds * 2, self.joint_groups), []
        for descriptor in self.descriptors:
            values = descriptor.summary([motion[SIGNALS[name]] for name in descriptor.signals]).reshape(
                2, len(seconds), -1
            )
            described.append(values if roles is None else (roles @ values).reshape(2, len(clips), -1))
        return described


def _viewpoints(
    clips: Sequence[np.ndarray], rate: float, together: bool, turns: bool, sampling: tuple[int, int, float]
) -> tuple[np.ndarray, list[float], np.ndarray | None]:
    """Samples and durations for each person of each clip, and their ``(2 * clips, people)`` shares in the roles."""
    sampled = [sample(poses, *sampling) for poses in clips]
    seconds = [len(poses) / rate for poses in clips for _ in range(poses.shape[1])]
    if not together:
        return np.concatenate(sampled, axis=1), seconds, None
    views: list[np.ndarray] = []
    roles = np.zeros((len(clips), 2, len(seconds)), dtype=np.float32)
    for role, samples in zip(roles, sampled, strict=True):
        people, on_body = samples.shape[2], samples[1] - samples[1].mean(axis=2, keepdims=True)
        activity = on_body.var(axis=0).sum(axis=(1, 2)) + 1e-6
        lead = activity / activity.sum()
        role[:, len(views) : len(views) + people] = lead, (1 - lead) / (people - 1) if people > 1 else lead
        places = samples[1].mean(axis=(0, 2))
        apart = np.linalg.norm(places[:, None] - places, axis=2) + np.diag([np.inf] * people)
        for person, partner in enumerate(apart.argmin(axis=1)):
            view = samples[:, :, [person, partner]] - places[person]
            views.append(turn(view, on_ground(places[partner] - places[person])) if turns else view)
    return np.concatenate(views, axis=1), seconds, roles.reshape(2 * len(clips), -1)
