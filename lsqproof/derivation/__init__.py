"""What to derive and in what order; every step goes through the proof core."""
