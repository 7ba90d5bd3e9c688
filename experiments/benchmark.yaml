# @package _global_
# Methods over a suite of labelled datasets, with a paper's table, tests and figures.
defaults:
  - override /study: benchmark

study:
  each_file: true
