"""Run and sweep folders, which are the record, and MLflow, which is filled from them."""
