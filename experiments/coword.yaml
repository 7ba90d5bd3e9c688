# @package _global_
# Co-word analysis as in Polanco and SanJuan (2007): CPCL on the equivalence coefficient, with its tables and map.
defaults:
  - override /graph: cooccurrence
  - override /clusterer: cpcl

graph:
  clean: false
  weight: equivalence
  min_frequency: 2
  min_count: 2
  threshold: 0.001

analyses:
  [cluster_map, cluster_graph, strategic_diagram, vertex_measures, itemsets, hypergraph, small_world, atoms, chance]
