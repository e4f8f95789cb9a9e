"""The scorer for few examples: each is a template that is matched by time warping as frames arrive."""
