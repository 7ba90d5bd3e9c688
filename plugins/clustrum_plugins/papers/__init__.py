"""A plugin for each of the four papers."""
