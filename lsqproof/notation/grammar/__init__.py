"""The grammar of formulas: a recursive-descent reader, one module for each kind of construct."""
