"""The second judge: concrete numbers, which find counterexamples and re-test proofs."""
