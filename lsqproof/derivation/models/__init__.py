"""The derivation of any model that is linear in its parameters."""
