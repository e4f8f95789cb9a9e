"""Finding actions in long recordings and in live streams. The scorers are in ``frames`` and ``windows``."""

from jointwise.detect.detector import ActionDetector
from jointwise.detect.events import Event
from jointwise.detect.live import Stream
from jointwise.detect.segmentation import segment

__all__ = ["ActionDetector", "Event", "Stream", "segment"]
