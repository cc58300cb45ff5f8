"""The theory that does not depend on a model, one topic a module."""
