"""The trusted core: a claim goes in and a verdict comes out."""
