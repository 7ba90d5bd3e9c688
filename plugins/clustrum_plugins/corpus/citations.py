"""The works that several plugins cite."""

from clustrum import Citation

CALLON_1991 = Citation(
    ("Callon, M.", "Courtial, J. P.", "Laville, F."),
    1991,
    "Co-word analysis as a tool for describing the network of interactions between basic and technological "
    "research: the case of polymer chemistry",
    "Scientometrics",
    "10.1007/BF02019280",
    type="article",
    volume=22,
    number=1,
    pages="155-205",
)
