"""Results for people to read and analyse: checks of data, predictions, and tables."""
