"""Measuring movement without labels: angles, repetitions, and form against a reference."""
