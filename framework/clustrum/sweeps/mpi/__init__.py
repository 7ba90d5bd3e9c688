"""Running jobs on MPI ranks. Nothing else in the core imports mpi4py."""
