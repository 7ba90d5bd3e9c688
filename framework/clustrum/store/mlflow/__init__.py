"""Filling MLflow from run folders. Only the writer, in its own process, imports MLflow."""
