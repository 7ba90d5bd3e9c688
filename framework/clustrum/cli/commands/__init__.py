"""A module a command, each with `main(arguments)`."""

COMMANDS = {
    "app": ("FOLDER", "review a literature in the browser"),
    "list": ("[NAME]", "the components and recipes, or one component's parameters"),
    "ui": ("", "compare runs in MLflow, in the browser"),
    "report": ("DIR", "write the report of a run or a sweep"),
    "diff": ("A B", "how the clusters of two runs differ"),
    "explain": ("DIR NODE [NODE]", "the papers behind a node or an edge"),
    "pack": ("DIR --out FILE.zip", "what a referee gets"),
    "replay": ("DIR_OR_ZIP [FILE]", "rerun a run from its record, and compare"),
    "sync": ("DIR", "fill an MLflow store from run folders"),
    "new-plugin": ("NAME", "start a plugin of your own"),
}
