# Components and their parameters come from the plugins: see `clustrum list`.
defaults:
  - _self_
  - dataset: null # recognised from the files; the demo corpus if there are none
  - graph: null # the one that fits the dataset
  - clusterer: null # leiden
  - study: null # one run, or with -m the grid
  - tracking: mlflow
  - experiment: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

metrics: null # all that apply and are cheap at this size
analyses: null # likewise
match_k: null
seed: 0

out: null # a new folder under outputs/
ranks: 1
rank_by: null # the score that ranks a sweep's runs, and that a sweeper optimises
time_limit: null # seconds of clustering after which a sweep stops a job and goes on
report: true

hydra:
  output_subdir: "" # run.json is the record
  run: { dir: "" } # the same as out
  sweep: { dir: "" }
