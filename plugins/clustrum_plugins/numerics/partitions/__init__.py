"""Making and comparing partitions."""
