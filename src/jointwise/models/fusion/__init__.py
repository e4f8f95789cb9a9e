"""The default model: many descriptors in one kernel ridge machine that tunes itself."""

from jointwise.models.fusion.classifier import ActionClassifier

__all__ = ["ActionClassifier"]
