"""The fields of documents as terms, and the pairs that they make."""
