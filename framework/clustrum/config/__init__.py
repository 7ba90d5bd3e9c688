"""From a command line to jobs, through Hydra. Nothing else in the core imports Hydra."""
