name: mlflow
uri: null # MLFLOW_TRACKING_URI, or else mlflow.db in the working folder
experiment: null # MLFLOW_EXPERIMENT_NAME, or else "clustrum"
tags: null # your own, by name
