"""Roles, what to put to the proof core, and when a false link is a finding."""
