"""Removing from an abstract what its publisher put there, which would group papers by publisher."""

import polars as pl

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
_PATTERNS = (
    r"(?i)^\W*(?:no abstract(?: is)?(?: available)?|abstract (?:not |un)available|n/?a)\W*$",
    rf"(?is)^\s*{_SIGN}.{{0,120}}?(?:[a-z]{{2}}|\d)\.(?:\s*all rights reserved\.)?",
    rf"(?is)(?:{_SIGN}|{_CLOSING}).{{0,350}}$",
    rf"(?i)(?:^|[.?!]\s*){_HEADINGS}\s*(?::|\s[-\u2013\u2014]|[-\u2013\u2014]\s)",
    # Some databases drop the colon, and only the capitals show the heading.
    rf"(?:^|[.?!]\s*)(?i:{_HEADINGS})\s*(\p{{Lu}}[\p{{Ll}} ])",
)
_MARKUP = r"</?[a-zA-Z][\w:]*(?:\s[^<>]{0,200})?/?>|&#?\w+;|https?://\S+|\\[a-zA-Z]+"


def without_markup(text: pl.Expr) -> pl.Expr:
    """Drop tags, entities, links and TeX's commands."""
    return text.str.replace_all(_MARKUP, " ")


def without_boilerplate(abstract: pl.Expr) -> pl.Expr:
    """Drop copyright lines, the headings of structured abstracts, and notes that stand for a missing abstract."""
    for pattern in _PATTERNS:
        abstract = abstract.str.replace_all(pattern, ". ${1}")
    return abstract
