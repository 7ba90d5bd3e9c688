"""The paper that this plugin follows."""

from clustrum import Citation

POLANCO_SANJUAN_2007 = Citation(
    ("Polanco, Xavier", "SanJuan, Eric"),
    2007,
    "Hypergraph Modelling and Graph Clustering Process Applied to Co-word Analysis",
    "11th International Conference of the International Society for Scientometrics and Informetrics",
    type="inproceedings",
    volume=2,
    pages="613-618",
)
