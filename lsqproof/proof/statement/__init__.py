"""From a claim and its givens as written to the one statement that both judges read."""
