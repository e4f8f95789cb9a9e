"""The window scorer: it rates candidate intervals, and so finds short, separate actions and their repetitions."""
