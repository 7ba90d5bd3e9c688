"""The country that an address ends with, by its English short name. Names and codes are those of Unicode's CLDR."""

import pickle
import re
import unicodedata
from functools import cache
from pathlib import Path

# Where the usual name in a paper is shorter than CLDR's.
_SHOWN = {
    "HK": "Hong Kong", "MO": "Macao", "MM": "Myanmar", "PS": "Palestine", "CD": "DR Congo", "CG": "Congo",
    "TR": "Turkey",
}  # fmt: skip
# What databases and authors write, and CLDR does not list.
_OTHER_NAMES = {
    "US": "usa, us, u s a, u s, united states of america",
    "GB": "uk, u k, england, scotland, wales, north ireland, northern ireland, great britain",
    "CN": "prc, p r c",
    "KR": "korea, republic of korea, korea south, korea republic of",
    "KP": "dem peoples rep korea, democratic peoples republic of korea",
    "TW": "roc, r o c, taiwan province of china, taiwan republic of china",
    "AE": "uae, u a e",
    "DE": "fed rep ger, ger dem rep, deutschland",
    "CZ": "czech republic",
    "RU": "russian federation",
    "VN": "viet nam",
    "BA": "bosnia and herceg",
    "MK": "macedonia",
    "CD": "zaire, dem rep congo, democratic republic congo, democratic republic of congo, "
    "democratic republic of the congo",
    "PG": "papua n guinea",
    "GQ": "equat guinea",
    "CI": "cote ivoire, ivory coast",
    "BY": "byelarus, byelorussia",
    "MG": "malagasy republic",
    "MM": "burma",
    "ZW": "rhodesia",
    "BF": "upper volta",
    "VC": "st vincent",
    "SZ": "swaziland",
    "SY": "syrian arab republic",
    "LY": "libyan arab jamahiriya",
    "LA": "lao pdr, lao peoples democratic republic",
    "BN": "brunei darussalam",
    "CV": "cabo verde",
    "MO": "macau",
    "SK": "slovak republic",
    "VA": "vatican",
    "BR": "brasil",
    "ES": "espana",
    "IT": "italia",
}
_FORMER = ("Yugoslavia", "Czechoslovakia", "USSR", "Serbia and Montenegro", "Netherlands Antilles")
_STATES = (
    "alabama, alaska, arizona, arkansas, california, colorado, connecticut, delaware, florida, hawaii, idaho, "
    "illinois, indiana, iowa, kansas, kentucky, louisiana, maine, maryland, massachusetts, michigan, minnesota, "
    "mississippi, missouri, montana, nebraska, nevada, new hampshire, new jersey, new mexico, new york, carolina, "
    "dakota, ohio, oklahoma, oregon, pennsylvania, rhode island, tennessee, texas, utah, vermont, virginia, "
    "washington, wisconsin, wyoming"
)
_STATE_CODE = re.compile(
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
)
_NO_COUNTRIES = ("EU", "EZ", "UN", "QO", "XA", "XB", "ZZ")
_LONGEST_NAME = 6  # in words


def country_of_code(code: str) -> str | None:
    """Return the country of a two-letter code, or of a name."""
    return _by_code().get(code.upper()) or country_ending(code)


@cache
def country_ending(text: str) -> str | None:
    """Return the country that the last part of an address ends with, as `CA 94043 USA` and `Peoples R China` do."""
    words = _words(text)
    for start in range(max(len(words) - _LONGEST_NAME, 0), len(words)):
        if country := _by_name().get(" ".join(words[start:])):
            return None if words[-3:] == ["new", "south", "wales"] or words[-2:] == ["new", "england"] else country
    if _STATE_CODE.fullmatch(text.strip()):
        return _by_code()["US"]
    # Web of Science cuts names to 15 letters, as "Trinid & Tobago" and "Serbia Monteneg".
    short = [word for word in words if word != "and"]
    names = _by_initials().get("".join(word[0] for word in short), ()) if len("".join(short)) > 8 else ()
    fitting = {country for name, country in names if short[1:] and all(map(str.startswith, name, short))}
    return fitting.pop() if len(fitting) == 1 else None


def _words(text: str) -> list[str]:
    bare = re.sub("['\u2019\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower().replace("&", " and ")))
    return re.findall("[a-z]+", bare)


@cache
def _territories() -> dict[str, str]:
    from babel.localedata import resolve_locale_filename

    # A Locale would merge in all that English inherits, which takes five times as long and adds no country.
    names = pickle.loads(Path(resolve_locale_filename("en")).read_bytes())["territories"]
    return {code: name for code, name in names.items() if code.isalpha() and code not in _NO_COUNTRIES}


@cache
def _by_code() -> dict[str, str]:
    return {code: name.replace(" & ", " and ") for code, name in _territories().items()} | _SHOWN


@cache
def _by_name() -> dict[str, str]:
    shown = _by_code()
    found = {" ".join(_words(name)): shown[code] for code, name in (*_territories().items(), *shown.items())}
    found |= {name: shown[code] for code, names in _OTHER_NAMES.items() for name in names.split(", ")}
    return found | dict.fromkeys(_STATES.split(", "), shown["US"]) | {name.lower(): name for name in _FORMER}


@cache
def _by_initials() -> dict[str, list[tuple[list[str], str]]]:
    found: dict[str, list[tuple[list[str], str]]] = {}
    for name, country in _by_name().items():
        words = [word for word in name.split() if word != "and"]
        found.setdefault("".join(word[0] for word in words), []).append((words, country))
    return found
