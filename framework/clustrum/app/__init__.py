"""`clustrum app`: the review in a browser. Ordinary files in one folder are all of its state."""
