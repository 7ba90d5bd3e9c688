"""One job, from its parameters to its Result. Nothing here knows of folders, Hydra, MLflow or MPI."""
