"""A file's own frame numbers and times: where its rows go in a clip, and where the clip starts."""

from typing import NamedTuple

import numpy as np

from jointwise.data import JointwiseError

MAX_SKIPPED_FRAMES = 200_000
"""How many frames a file's numbering may skip, beside a hundred for each frame that it holds."""
LARGEST_COUNTER = 10**9
"""Past this, a frame's number is a clock's reading."""
HOUR, DAY = 3_600, 86_400


class Numbering(NamedTuple):
    """How a format numbers frames.

    Attributes:
        base: The number of a video's first frame. If it is not known, a file that starts at 1 counts from 1.
        padded: Whether the clip starts at that frame, for formats that write nothing while nobody is seen.
    """

    base: int | None = None
    padded: bool = False

    def rows(self, source: object, numbers: np.ndarray) -> tuple[np.ndarray, int]:
        """Each number's row in the clip, and the clip's ``first_frame``. Skipped numbers stay as empty frames."""
        lowest, highest = int(numbers.min()), int(numbers.max())
        base = min(lowest, int(lowest == 1) if self.base is None else self.base)
        longest = MAX_SKIPPED_FRAMES + 100 * len(numbers)
        start = base if self.padded and highest <= longest else lowest
        if highest - start > longest:
            raise JointwiseError(
                f"{source}: its {len(numbers):,} rows are spread over frames {start:,} to {highest:,}, which is no "
                "sequence; number them as in the video, or name them time if they are times"
            )
        return (numbers - start).astype(np.int64), start - base if start < LARGEST_COUNTER else 0


AS_FOUND = Numbering()


class Times(NamedTuple):
    """``(frames,)`` seconds as the file has them, and the clip's ``start_time``."""

    seconds: np.ndarray
    start: float

    @classmethod
    def of(cls, seconds: np.ndarray, first_frame: int | None = None, latest: float = DAY) -> "Times":
        """Times in a video start where the file says. The readings of a clock count from the first row.

        Args:
            seconds: ``(frames,)``, never falling.
            first_frame: Where the file's frame numbers start, if it has any.
            latest: From this many seconds on, a first time is a clock's, unless the frame numbers agree with it.
        """
        start = float(seconds[0])
        if first_frame is not None:
            by_frames = first_frame * float(seconds[-1] - start) / max(len(seconds) - 1, 1)
            latest = np.inf if abs(start - by_frames) <= 0.1 * start else min(latest, HOUR)
        return cls(seconds, start if abs(start) < latest else 0.0)
