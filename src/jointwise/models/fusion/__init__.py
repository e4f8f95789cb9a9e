"""The default model: many descriptors in one kernel ridge machine that tunes itself."""

from jointwise.models.fusion.classifier import ActionClassifier
from jointwise.models.fusion.transformer import ActionFeatures

__all__ = ["ActionClassifier", "ActionFeatures"]
