"""What the readers of pose tables share: from rows of cells to frames, people and joints."""
