"""A derivation for the terminal, in LaTeX, in Markdown and as a PDF."""
