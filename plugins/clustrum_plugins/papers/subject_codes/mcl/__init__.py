"""Markov clustering."""

from clustrum_plugins.papers.subject_codes.mcl.clusterer import Mcl

__all__ = ["Mcl"]
