"""Generated families of data, and tables from users' files."""
