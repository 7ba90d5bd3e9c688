"""The paper that this plugin follows."""

from clustrum import Citation

MANSUROVA_2016 = Citation(
    ("Mansurova, Madina", "Barakhnin, Vladimir", "Aubakirov, Sanzhar", "Khibatkhanuly, Yerzhan", "Mussina, Aigerim"),
    2016,
    "Parallel text document clustering based on genetic algorithm",
    "Mathematical and Information Technologies (MIT-2016)",
    type="inproceedings",
    series="CEUR Workshop Proceedings",
    volume=1839,
)
