"""Removing from a text what its publisher put there, which would group papers by publisher."""

import polars as pl

REPEATS = 4
MOST_REPEATED = 0.1  # of all sentences; beyond that, repeating is the way of this text and not of a publisher
_YEAR = r"(?:19|20)\d\d"
_SIGN = rf"(?:©|\(c\)\s*(?:copyright\s*)?{_YEAR}|(?:crown\s+)?copyright\s*:?\s*(?:©|\(c\)|{_YEAR}))"
_CLOSING = (
    r"all rights reserved|published by (?:elsevier|wiley|springer|oxford|informa|emerald|the|[a-z]+ (?:ltd|inc))"
    r"|this (?:article|work) is (?:protected by copyright|licensed under|an open.access)|this is an open.access article"
    r"|\(?psyc(?:info|articles) database record|communicated by ramaswamy"
)
_HEADING = (
    r"abstract|summary|background|context|introduction|importance|rationale|motivation|purposes?|aims?|objectives?"
    r"|goals?|(?:study |research )?design|methodology|approach|materials?|methods?|settings?|participants|patients"
    r"|subjects|interventions?|measurements|(?:main )?outcomes?(?: measures?)?|measures|(?:main |key )?results?"
    r"|(?:principal |main )?findings|discussion|conclusions?|interpretation|significance|relevance|funding|originality"
    r"|value|(?:research |practical |social |managerial )?(?:limitations|implications)|(?:trial )?registration"
)
_HEADINGS = rf"(?:{_HEADING})(?:(?:\s*[/,&]\s*|\s+and\s+)(?:{_HEADING}))*"
_MISSING = r"(?i)^\W*(?:no abstract(?: is)?(?: available)?|abstract (?:not |un)available|n/?a)\W*$"
_OPENING = rf"(?is)^\s*{_SIGN}.{{0,120}}?(?:[a-z]{{2}}|\d)\.(?:\s*all rights reserved\.)?"
_WITH_MARK = rf"(?:^|[.?!]\s*)(?i-u:{_HEADINGS})\s*(?::|\s[-\u2013\u2014]|[-\u2013\u2014]\s)"
_BEFORE_CAPITAL = rf"(?:^|[.?!]\s*)(?i-u:{_HEADINGS})\s*([A-Z][a-z ])"  # some databases drop the colon
_TAIL = 400  # characters, within which a copyright line ends the abstract
_MARKUP = r"</?[a-zA-Z][\w:]*(?:\s[^<>]{0,200})?/?>|&#?\w+;|https?://\S+|\\[a-zA-Z]+"


def without_markup(text: pl.Expr) -> pl.Expr:
    """Drop tags, entities, links and TeX's commands."""
    return text.str.replace_all(_MARKUP, " ")


def without_retraction(titles: pl.Series) -> pl.Series:
    """Drop the marks of a retraction, which would make a theme of the retracted papers."""
    return titles.str.replace_all(r"^\W*(?:RETRACTED|WITHDRAWN)\b[^:]{0,12}:|(?i:\(retracted article\. see[^)]*\))", "")


def without_boilerplate(abstracts: pl.Series) -> pl.Series:
    """Drop copyright lines, the headings of structured abstracts, and sentences that several abstracts repeat."""
    abstracts = abstracts.str.replace(_MISSING, "").str.replace(_OPENING, "")
    head = abstracts.str.head(-_TAIL)
    tail = abstracts.str.slice(head.str.len_chars()).str.replace(rf"(?is)(?:{_SIGN}|{_CLOSING}).*", "")
    abstracts = (head + tail).str.replace_all(_WITH_MARK, ". ").str.replace_all(_BEFORE_CAPITAL, ". ${1}")
    sentences = abstracts.str.split(".").explode().str.strip_chars()
    sentences = sentences.filter(sentences.str.len_bytes() >= 40)
    counts = sentences.alias("sentence").value_counts().filter(pl.col("count") >= REPEATS)
    if counts.is_empty() or counts["count"].sum() > MOST_REPEATED * len(sentences):
        return abstracts
    return abstracts.str.replace_many(counts["sentence"].sort().to_list(), [" "])
