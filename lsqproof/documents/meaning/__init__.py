"""What a reader knows: symbols, shapes, definitions, models and conventions."""
