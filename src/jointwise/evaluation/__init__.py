"""Splits, scores and explanations."""
