"""A model on a table: its terms, its fit, and reports and plots of that."""
