"""The frame scorer: it rates each moment, and decodes the whole sequence with durations and transitions."""
