"""The table of results as LaTeX that needs no package, and compiles alone or inside a paper of one or two columns."""

import unicodedata
from collections.abc import Mapping, Sequence

from clustrum_plugins.benchmark.design import Name
from clustrum_plugins.benchmark.grid import DECIMALS, Grid

COLUMNS, ROWS = 5, 32  # what the page of LaTeX's article class holds
_SPECIAL = {each: f"\\{each}" for each in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
    "\N{HYPHEN}": "-",
    "\N{NON-BREAKING HYPHEN}": "-",
    "\N{MINUS SIGN}": "$-$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{MICRO SIGN}": r"$\mu$",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{LESS-THAN OR EQUAL TO}": r"$\leq$",
    "\N{GREATER-THAN OR EQUAL TO}": r"$\geq$",
}
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega"
)
_CAPITALS = "A B Gamma Delta E Z H Theta I K Lambda M N Xi O Pi P Sigma Sigma T Upsilon Phi X Psi Omega"
for _first, _names in (("\N{GREEK SMALL LETTER ALPHA}", _GREEK), ("\N{GREEK CAPITAL LETTER ALPHA}", _CAPITALS)):
    _SPECIAL |= {
        chr(code): f"$\\{name}$" if name[1:] else name for code, name in enumerate(_names.split(), ord(_first))
    }
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_START = r"""% Compile this file alone, or \input it. With \usepackage{booktabs} it takes that package's rules.
\ifx\documentclass\usepackage \def\resultsStart{}\def\resultsEnd{}%
\else \def\resultsStart{\documentclass{article}\begin{document}}\def\resultsEnd{\end{document}}\fi
\resultsStart"""
_RULES = "".join(rf"\providecommand{{\{name}rule}}{{\hline}}" for name in ("top", "mid", "bottom"))


def escaped(text: str) -> str:
    """Return text that LaTeX prints and does not obey. A letter that its default fonts lack is shown by its code."""
    return "".join(map(_letter, unicodedata.normalize("NFC", text)))


def _letter(letter: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if letter in _SPECIAL or letter in "ßøØæÆłŁ" or (letter.isascii() and letter.isprintable()):
        return _SPECIAL.get(letter, letter)
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return " " if letter.isspace() else f"(U+{ord(letter):04X})"


def results_table(grids: Mapping[str, Grid], ranks: Mapping[str, Mapping[Name, float]], caption: str) -> str:
    """Return a row for each dataset and each grid, such as default and tuned. A large table is continued."""
    last = list(grids.values())[-1]
    order = list(ranks.values())[-1]
    methods = sorted(last.methods, key=lambda name: order.get(name, len(last.methods) + 1))
    blocks = -(-len(methods) // (COLUMNS - (len(grids) > 1)))
    width, height = -(-len(methods) // blocks), ROWS // len(grids)
    parts = [
        _tabular(grids, last.datasets[top : top + height], methods[left : left + width], ranks if is_end else {})
        for left in range(0, len(methods), width)
        for top in range(0, len(last.datasets), height)
        for is_end in [top + height >= len(last.datasets)]
    ]
    caption += " Rows run on in the parts that follow." if blocks > 1 else ""
    heads = [rf"\caption{{{escaped(caption)}}}\label{{tab:results}}"]
    heads += [r"Table~\thetable, continued.\par"] * (len(parts) - 1)
    floats = (
        "\n".join(
            [
                r"\begin{table*}[!htbp]\centering",
                _RULES,
                head,
                r"\smallskip\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}",
                part,
                r"\end{table*}",
            ]
        )
        for head, part in zip(heads, parts, strict=True)
    )
    return "\n".join([_START, *floats, r"\resultsEnd", ""])


def _tabular(
    grids: Mapping[str, Grid],
    datasets: Sequence[Name],
    methods: Sequence[Name],
    ranks: Mapping[str, Mapping[Name, float]],
) -> str:
    def rows(title: str, cells: Mapping[str, list[str]]) -> list[str]:
        firsts = [title, *[""] * (len(cells) - 1)]
        return [
            " & ".join([first, kind, *own] if len(grids) > 1 else [first, *own]) + r" \\"
            for first, (kind, own) in zip(firsts, cells.items(), strict=True)
        ]

    headings = [
        r"\shortstack{" + r"\\".join(rf"\strut {escaped(word)}" for word in str(name).split()) + "}"
        if name.settings
        else escaped(str(name))
        for name in methods
    ]
    lines = [rf"\begin{{tabular}}{{{'l' * min(2, len(grids))}{'c' * len(methods)}}}", r"\toprule"]
    lines += [*rows("Dataset", {"": headings}), r"\midrule"]
    for dataset in datasets:
        cells = {kind: [_cell(grid, dataset, method) for method in methods] for kind, grid in grids.items()}
        lines += rows(escaped(str(dataset)), cells)
    if any(ranks.values()):
        means = {kind: [f"{own[name]:.2f}" if name in own else "--" for name in methods] for kind, own in ranks.items()}
        lines += [r"\midrule", *rows("Mean rank", means)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _cell(grid: Grid, dataset: Name, method: Name) -> str:
    cell = grid.cells.get((dataset, method))
    if cell is None or cell.mean is None:
        return "--" if cell is None else rf"\textit{{{cell.status}}}"
    mean = f"{round(cell.mean, DECIMALS) + 0:.{DECIMALS}f}".replace("-", "$-$")
    mean = rf"\textbf{{{mean}}}" if method in grid.best(dataset) else mean
    return mean + (rf"{{\scriptsize$\pm${cell.sd:.{DECIMALS}f}}}" if len(cell.values) > 1 else "")
