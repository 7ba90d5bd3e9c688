"""Taking off what databases and typists add to a term: stars, subheadings, final stops and broken decimals."""

import polars as pl

# Those of MeSH, and after them those that only Emtree has.
_SUBHEADINGS = (
    "abnormalities|administration (?:&|and) dosage|adverse effects|agonists|analogs (?:&|and) derivatives|analysis|"
    "anatomy (?:&|and) histology|antagonists (?:&|and) inhibitors|biosynthesis|blood|blood supply|cerebrospinal fluid|"
    "chemical synthesis|chemically induced|chemistry|classification|complications?|congenital|contraindications|"
    "cytology|deficiency|diagnosis|diagnostic imaging|diagnostic use|diet therapy|drug effects|drug therapy|economics|"
    "education|embryology|enzymology|epidemiology|ethics|ethnology|etiology|genetics|growth (?:&|and) development|"
    "history|immunology|injuries|innervation|instrumentation|isolation (?:&|and) purification|"
    "legislation (?:&|and) jurisprudence|manpower|metabolism|methods|microbiology|mortality|nursing|"
    "organization (?:&|and) administration|parasitology|pathogenicity|pathology|pharmacokinetics|pharmacology|"
    "physiology|physiopathology|poisoning|prevention (?:&|and) control|psychology|radiation effects|radiography|"
    "radionuclide imaging|radiotherapy|rehabilitation|secondary|secretion|standards|"
    "statistics (?:&|and) numerical data|supply (?:&|and) distribution|surgery|therapeutic use|therapy|toxicity|"
    "transmission|transplantation|trends|ultrasonography|ultrastructure|urine|utilization|veterinary|virology|"
    "adverse device effect|adverse drug reaction|clinical trial|congenital disorder|device (?:comparison|economics)|"
    "disease management|drug [a-z]+|endogenous compound|pharmaceutics|pharmacoeconomics|prevention|side effect|"
    "special situation for pharmacovigilance|unexpected outcome of drug treatment|[a-z]+(?: drug)? administration"
)
SUBHEADING_LIST = rf"\*?(?:{_SUBHEADINGS})(?:, *\*?(?:{_SUBHEADINGS}))*"
# Each rule works on a record's terms, one a line, and only on the records that show its sign.
_RULES = (
    ("<", r"(?i)</?(?:i|b|em|italic|bold|strong|sub|sup|inf|scp|sc|u|underline)>", ""),  # <italic>Poa</italic>
    ("[", r" *\[[^\[\]]* / [^\[\]]*\]", ""),  # Zoological Record: Calamus [Diet / Midges / ]
    ("[", r"(?m) */ *[a-z]{2}(?:, *[a-z]{2})* \[[^\[\]\n]*\]$", ""),  # Ovid: fever/dt [Drug Therapy]
    ("[", rf"(?m) \[{SUBHEADING_LIST}\]$", ""),  # Cochrane: Fever [*therapy, psychology]
    ("/", rf"(?m)^(\*?[\p{{Lu}}\d][^/\n]*|\*[^/\n]*)(?:(?: ?/ ?{SUBHEADING_LIST})+|/)$", "$1"),  # Fever/*therapy
    ("*", r"(?m)^\*([\p{L}\d(])|(, )\*(\p{L})", "$1$2$3"),  # but *-algebra and A* are terms
)
_ABBREVIATION = r"(?m)((?:^|[ .(])(?:\p{Lu}|\p{L}\.\p{L}|spp?|nov|var|al|etc|Inc|Ltd|Co|Corp|Mill|Lam))\.$"
# Web of Science turned some decimal points into separators: "Industry 4; 0", "IEEE 802; 15; 4", "2; 4 GHz".
_BROKEN_DECIMAL = (
    r"(?m)(\p{L} v?\d{1,4}|^[0-9]|802\.\d+)\n(\d{1,2}$|0 |\d+ (?:[kMG]Hz|[Ss]tandard))|(\b802(?:\.15)?)\n(1\d|4)"
)
_MIXED_SHARE = 0.1


def tidy_terms(lists: pl.Series, mend_decimals: bool) -> pl.Series:
    """Return lists of keywords or index terms with only the terms themselves."""
    texts = lists.list.join("\n")
    marked = texts.str.contains(r"(?m)[\[/*<]|\.$|\d\n\d").fill_null(False)
    before = after = texts.filter(marked)
    for sign, pattern, replacement in _RULES:
        if after.str.contains(sign, literal=True).any():
            after = after.str.replace_all(pattern, replacement)
    if after.str.contains(r"(?m)\.$").any():
        after = after.str.replace_all(_ABBREVIATION, "$1..").str.replace_all(r"(?m) ?\.$", "")
    while mend_decimals and after.str.contains(_BROKEN_DECIMAL).any():
        after = after.str.replace_all(_BROKEN_DECIMAL, "${1}${3}.${2}${4}")
    if after.equals(before):
        return lists
    changed = texts.clear(len(texts)).scatter(marked.arg_true(), after.set(after == before, None))
    tidied = changed.str.split("\n").list.filter(pl.element() != "").list.unique(maintain_order=True)
    return tidied.zip_with(changed.is_not_null(), lists)


def with_one_separator(cells: pl.Series) -> pl.Series:
    """Write semicolons throughout a column in which some people typed them and others commas.

    A term may hold one comma, as `Aging, Premature` does, so the evidence is cells with several and no semicolon.
    """
    if cells.dtype != pl.String or not (parted := cells.str.contains(";", literal=True)).any():
        return cells
    by_commas = ~parted & (cells.str.count_matches(",", literal=True) > 1)
    if by_commas.sum() < max(2, _MIXED_SHARE * cells.count()):
        return cells
    return cells.zip_with(parted.fill_null(True), cells.str.replace_all(",", ";", literal=True))
