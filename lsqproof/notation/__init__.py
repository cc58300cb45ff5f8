"""LaTeX and model text in; textbook LaTeX and terminal mathematics out."""
