"""`python -m clustrum` is the `clustrum` command. It is also how `ranks=N` starts each rank."""

from clustrum.sweeps.mpi.local import join_starter

if __name__ == "__main__":
    join_starter()  # first, because the console looks at the output streams when it is imported

    from clustrum.cli.main import main

    main()
