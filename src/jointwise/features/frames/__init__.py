"""What each moment of a long recording shows: signals of posture, movement and company, and their statistics."""
