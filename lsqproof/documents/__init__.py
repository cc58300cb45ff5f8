"""Formulas with their places, their roles, and the findings about them."""
