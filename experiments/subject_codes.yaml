# @package _global_
# Choi et al. (2020): MCL fixes the number of clusters; entropy, two linkages and Leiden are compared at it.
defaults:
  - override /graph: cooccurrence
  - override /clusterer: mcl
  - override /study: subject_codes

graph: {field: codes, weight: count, min_frequency: 1, clean: false}
clusterer: {inflation: 1.5, loops: one}
