"""The default model's features: signals over time, and the summaries that turn them into descriptors."""

from jointwise.features.fusion.descriptors import DescriptorBank

__all__ = ["DescriptorBank"]
