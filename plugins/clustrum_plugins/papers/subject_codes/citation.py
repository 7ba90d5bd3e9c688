"""The publication that this plugin follows."""

from clustrum import Citation

CHOI_2020 = Citation(
    ("Choi, Kwangju", "Lee, June-Yub", "Kim, Younjin", "Lee, Donghwan"),
    2020,
    "Comparison of graph clustering methods for analyzing the mathematical subject classification codes",
    "Communications for Statistical Applications and Methods",
    type="article",
    volume=27,
    number=5,
    pages="569-578",
)
