"""Tests of other people's solvers against the exact answer."""
