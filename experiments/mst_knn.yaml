# @package _global_
# Inostroza-Ponta (2008): MST-kNN, which chooses the number of clusters itself, and the picture of its forest.
defaults:
  - override /clusterer: mst_knn

graph: {clean: false, weight: cosine} # for records; other graphs have neither

analyses: [forest, chance]
