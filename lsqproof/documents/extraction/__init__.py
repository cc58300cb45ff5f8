"""From the text of a document to chains of tokens that know their places."""
