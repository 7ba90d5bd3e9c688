"""Papers as text. In the order of use: `words`, `phrases`, `space`; `corpus` keeps a dataset's words for all."""
