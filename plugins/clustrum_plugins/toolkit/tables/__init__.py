"""From a file to its text, or to its columns of text."""
