"""One claim with its givens, from text or SymPy, to a verdict that a reader can use."""
