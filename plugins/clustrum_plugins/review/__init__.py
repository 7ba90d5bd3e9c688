"""A bibliometric review: the description of a corpus, its themes' profiles, and how it changes in time."""
