"""The immutable values that cross plugin boundaries: Dataset, Graph, its distances, and Clustering."""
