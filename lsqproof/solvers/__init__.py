"""Exact, NumPy and mpmath least squares."""
