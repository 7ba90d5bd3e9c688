# @package _global_
# The themes of a body of papers: named, divided into sub-themes, and tested for stability.
defaults:
  - override /graph: text

consensus: 40
min_share: 0.0075
analyses: [themes]
