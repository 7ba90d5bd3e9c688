# @package _global_
# Every method that applies, each at its best granularity, ranked by a score that none of them maximises.
defaults:
  - override /study: compare
