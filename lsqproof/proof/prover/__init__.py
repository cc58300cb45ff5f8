"""The first judge: exact algebra, for every size at once."""
