"""Conditions and proofs as trees that a reader can follow. No verdict depends on these."""
