"""The usual case of names and titles that a database has in capitals."""

import re

import polars as pl

_SMALL = "A AN AND AS AT BY DE DEL DER DES DU EN ET FOR FROM FUR IN INTO LA OF ON OR THE TO UND VIA VS WITH Y"
# Acronyms that could be words. Those that cannot be spoken are known by that.
_ACRONYMS = (
    "AAAI ACL ACM ACS AI AIDS AIP API ASME BCI BLE CEO COVID CUNY DNA ECG EEG EMBS EMG ERP ESA EU FEBS GIS HIV IAEA "
    "ICT IEE IEEE IEICE IET IFAC IFIP INRA INRIA ISI ISO JAMA MIS MIT MRI NASA NATO OECD PCA PLOS RNA SIAM SIGIR SME "
    "SPIE SUNY UCL UCLA UK UMR UN UNESCO US USA USSR"
)
_WORDS = "CTR DR ENGN GRP HDB HLTH JR LTD MGMT MR MRS MT NATL SCH SR ST STN STRL"  # though they cannot be spoken
_KNOWN = {word: word for word in _ACRONYMS.split()} | {word: word.title() for word in _WORDS.split()}
_KNOWN |= {word: word.lower() for word in _SMALL.split()} | {"IOT": "IoT", "ARXIV": "arXiv", "SMES": "SMEs"}
_CONSONANT = "[B-DF-HJ-NP-TV-XZ]"
_UNSPOKEN = re.compile(
    rf"{_CONSONANT}+|[IVX]+|.*[&0-9].*|[BDFHJLNRV][BCDFGKMNPSTV].{{1,3}}|.{{0,3}}{_CONSONANT}{{2}}[BCFGJKLNPQRVWXZ]"
)
_CLUSTERS = re.compile(r".*(?:[LNR][CGK]?[CGK]|MPL|[CPRS]TR|PPL|NGL|NTL|NTR|NSF|NSP|YDR)")  # as "Appl" and "Electr" end
_FIRST, _BRACKETED = "\x01", "\x02"  # marks before a word that starts a part of a title, or stands where acronyms do
_AS_ACRONYM = r"(\()([A-Z]{2,8}(?: ?'?[0-9]{2,4})?\))|(^\x01|, |IEEE )([A-Z]{2,6} ?'?[0-9]{2,4}(?:[):]|$))"
_LETTER_A = r"(\.|(?:VITAMIN|HEPATITIS|INFLUENZA|TYPE|GROUP|FACTOR|PART|SERIES|SECTION) )(A\b)|\b(A(?:[^ A-Z0-9]|$))"
_TOKEN = r"[\x01\x02]{0,2}[\p{L}\p{M}0-9]+(?:[&'\u2019]\p{L}+)*|[^\p{L}\p{M}0-9\x01\x02]+"
_SAMPLE = 200  # texts, in which to see how the corpus writes its acronyms


def is_shouted(texts: pl.Series) -> pl.Series:
    """Say which texts have Latin capitals and no small letter."""
    return (~texts.str.contains(r"\p{Ll}") & texts.str.contains("[A-Z]{3}")).fill_null(False)


def usual_case(texts: pl.Series, prose: pl.Series | None = None) -> pl.Series:
    """Return the texts, with those in capitals as titles are written. Acronyms keep theirs, as does `prose`'s own.

    A text of one word may be an acronym, unless most of the texts are phrases in capitals.
    """
    distinct = texts.drop_nulls().unique()
    shouted = distinct.filter(is_shouted(distinct))
    is_phrase = shouted.str.contains(r"[A-Z][^A-Z]+[A-Z]")
    shouted = shouted.filter(is_phrase | ((shouted.str.len_chars() > 3) & (2 * is_phrase.sum() > len(distinct))))
    if shouted.is_empty():
        return texts
    marked = shouted.str.replace_all(r"(^[^\p{L}0-9]*|(?:[A-Z0-9)]{2}\.|[:?!]) +| - )", "$1" + _FIRST)
    marked = marked.str.replace_all(_AS_ACRONYM, "${1}${3}" + _BRACKETED + "${2}${4}")
    marked = marked.str.replace(" (AN|IN|ON|TO|DE)$", f" {_FIRST}$1")
    marked = marked.str.replace_all(_LETTER_A, "${1}" + _BRACKETED + "${2}${3}")
    tokens = marked.str.extract_all(_TOKEN)
    words = tokens.explode(empty_as_null=False).unique().to_list()
    known = _KNOWN if prose is None else _forms_in(prose) | _KNOWN
    cased = tokens.list.eval(pl.element().replace(words, [_cased(word, known) for word in words])).list.join("")
    return texts.replace(shouted, cased)


def _cased(word: str, known: dict[str, str]) -> str:
    if word[0] == _BRACKETED:
        return word[1:] if word[1:] in _KNOWN else known.get(word[1:], word[1:])
    if word[0] == _FIRST:
        cased = _cased(word[1:], known)
        return cased.capitalize() if cased.islower() else cased
    if word in known:
        return known[word]
    if word[0].isdigit() and re.fullmatch(r"\d+(?:ST|ND|RD|TH|S)", word):
        return word.lower()
    if _UNSPOKEN.fullmatch(word) and not (_CLUSTERS.fullmatch(word) and {*word} & {*"AEIOUY"} and word.isalpha()):
        return word
    return _as_name(word)


def _as_name(word: str) -> str:
    """`O'NEIL` and `MCCAIN` have a second capital; `PORTER'S` has none."""
    if word.isalpha() and not word.startswith("MC"):
        return word.capitalize()
    return re.sub(r"^(Mc|\w['\u2019])(\w)(?=\w\w)", lambda found: found[1] + found[2].upper(), word.capitalize())


def _forms_in(prose: pl.Series) -> dict[str, str]:
    """Return the words of some texts as a title would have them, by their form in capitals."""
    prose = prose.drop_nulls()
    prose = prose.gather_every(1 + len(prose) // _SAMPLE)
    words = prose.filter(~is_shouted(prose)).str.extract_all("[A-Za-z]{2,}").explode(empty_as_null=False)
    counts = words.alias("word").value_counts().with_columns(key=pl.col("word").str.to_uppercase())
    usual = counts.filter(pl.col("count") > 1).sort("count", "word").unique("key", keep="last")
    return {key: word if word[1:] != word[1:].lower() else word.title() for word, _, key in usual.iter_rows()}


def usual_name(name: str, initials: str | None) -> str:
    """Return a person's name in the usual case. `ZHANG, YI` has no given name if its `initials` are YI."""
    if cut := re.fullmatch(r"([A-Z]{4,})(\.[A-Z]+)", name):  # as old records of Web of Science have it
        return _as_name(cut[1]) + cut[2]
    family, comma, given = name.partition(",")
    if len(family) > 3 and _KNOWN.get(family) == family:
        return name
    if not comma:
        family, comma, given = name.rpartition(" ")
        if not family:  # as WHO
            return name
        if " " in family and len(given) > 4:  # an organisation, or a name in spoken order
            return str(usual_case(pl.Series([name]))[0])
    letters = re.sub(r"\W", "", given)
    if letters != initials if initials is not None else len(letters) > 3:
        given = re.sub(r"[\w'\u2019]+", lambda word: _given(word[0]), given)
    return re.sub(r"[\w'\u2019]+", lambda word: _as_name(word[0]), family) + comma + given


def _given(word: str) -> str:
    return _as_name(word) if word in ("JR", "SR", "MD") or not re.fullmatch("[^AEIOUY]+|I+", word) else word
