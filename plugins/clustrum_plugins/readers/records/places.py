"""Countries and institutions from authors' addresses. One address is one institution."""

from collections.abc import Mapping

import polars as pl

from clustrum_plugins.corpus import country_ending, country_of_code
from clustrum_plugins.readers.records.institutions import first_parts, named_in
from clustrum_plugins.readers.records.standard_names import mapped
from clustrum_plugins.readers.records.unified_names import unified

PLACE_SOURCES = ("corresponding", "main_institutions")  # which serve only to find the places
PLACES = (*PLACE_SOURCES, "addresses", "countries", "institutions")
_UNIFIED = "\0unified"  # Web of Science's names for a record's institutions, until all files are read
_EMAIL = r"(?i)[ .,]*(?:electronic address:|e-?mail:)? *[^\s,]+@\S+"
# Brazil, Italy and India share codes with American states, as does Western Australia. Words or postcodes show them.
_NOT_AMERICAN = (
    r"(?i)universi(?:dad|t[aàäée]\b|tät)|dipartiment|departament|i[ns]?stituto|ospedal|faculdade"
    r"|, [A-Z]{2} (?:\d{4}|\d{6})$|western australia|(?:perth|fremantle|crawley|nedlands|murdoch|joondalup), WA"
)
_CORRESPONDENT = r"^[^()]*\((?i:\w+ author|通讯作者)\)[,\uff0c] ?"  # Web of Science puts the names first
_AMERICAN_GEORGIA = r"(Atlanta|Athens|Augusta|Savannah|Macon|Decatur), Georgia[ \d.]*$"


def places(fields: Mapping[str, pl.Series], form: str) -> dict[str, pl.Series]:
    """Return `countries`, `institutions` and `corresponding_country`, as far as a file's fields give them."""
    rows = len(next(iter(fields.values()), ()))
    is_wos, has_codes = "Web of Science" in form, "OpenAlex" in form
    given = {name: fields[name] for name in PLACES if _has_values(fields, name)}
    found: dict[str, pl.Series] = {}
    countries = []
    if "countries" in given:
        listed = _exploded(given["countries"], "country")
        countries.append(listed.with_columns(mapped(listed["country"], lambda name: country_of_code(name) or name)))
    names = given.get("main_institutions", given.get("institutions"))
    if "corresponding" in given:
        is_marked = given["corresponding"].str.contains(_CORRESPONDENT)
        given["corresponding"] = given["corresponding"].str.replace(_CORRESPONDENT, "")
        if is_wos:  # old records list the other addresses without this one, or have no other
            first = given["corresponding"].str.splitn(";", 2).struct[0]
            others = given.get("addresses", first.clear(rows))
            is_missing = is_marked & ~others.str.contains(pl.lit(first.str.extract("^[^,]*", 0)), literal=True)
            given["addresses"] = (others + "; " + first).zip_with(is_missing.fill_null(False), others.fill_null(first))
    writers = []
    if "corresponding" in given:
        writers.append(_addresses(given["corresponding"], has_codes, alone=True))
    if "addresses" in given:
        found["addresses"] = given["addresses"]
        addresses = _addresses(given["addresses"], has_codes)
        countries.append(addresses.select("row", "country"))
        writers.append(addresses.filter("has_email"))  # PubMed marks the corresponding author only so
        if is_wos:
            found["institutions"] = _lists(addresses.select("row", name=first_parts(addresses["address"])), rows)
            found |= {} if names is None else {_UNIFIED: names}
        else:
            distinct = addresses.select("address").unique()  # PubMed repeats an address for each of its authors
            named = distinct.with_columns(name=named_in(distinct["address"]))
            found["institutions"] = _lists(addresses.join(named, "address", maintain_order="left")["row", "name"], rows)
    if names is not None:
        as_named, parsed = _lists(_exploded(names, "name"), rows), found.get("institutions")
        best, other = (parsed, as_named) if is_wos and parsed is not None else (as_named, parsed)
        found["institutions"] = best if other is None else best.zip_with(best.is_not_null(), other)
    if writers:
        writing = pl.concat(writers).select("row", "country").drop_nulls().unique("row", keep="first")
        found["corresponding_country"] = _spread(writing["country"], writing["row"], rows)
        countries.append(writing)
    if countries:
        found["countries"] = _lists(pl.concat(countries), rows)
    return found


def under_unified_names(records: pl.DataFrame) -> pl.DataFrame:
    """Give the institutions from Web of Science their unified names, for which every record is evidence."""
    if _UNIFIED not in records.columns or records.schema["institutions"] != pl.List(pl.String):
        return records.drop(_UNIFIED, strict=False)
    names = unified(_exploded(records["institutions"], "name"), _exploded(records[_UNIFIED], "name"))
    return records.drop(_UNIFIED).with_columns(institutions=_lists(names, len(records)))


def _has_values(fields: Mapping[str, pl.Series], name: str) -> bool:
    return name in fields and fields[name].count() > 0


def _exploded(lists: pl.Series, name: str) -> pl.DataFrame:
    return lists.to_frame(name).with_row_index("row").explode(name).drop_nulls()


def _addresses(cells: pl.Series, has_codes: bool, alone: bool = False) -> pl.DataFrame:
    """Return a row for each address, with its country. With `alone`, a cell may be only a country."""
    address = pl.col("address")
    found = _exploded(cells.str.replace_all(r"\[[^\]]*\]", "").str.split(";"), "address")
    found = found.with_columns(has_email=address.str.contains("@", literal=True))
    if len(rows := found["has_email"].arg_true()):
        found = found.with_columns(found["address"].scatter(rows, found["address"][rows].str.replace_all(_EMAIL, "")))
    if found["address"].str.contains(", Georgia", literal=True).any():
        found = found.with_columns(address.str.replace(_AMERICAN_GEORGIA, "$1, USA"))
    found = found.with_columns(address.str.strip_chars(" .\n")).filter(address != "")
    bare = found["address"].str.strip_chars_end(" ,.-0123456789")
    ends = bare.str.split(",").list.last().str.strip_chars()
    # Without a comma it is a person's name, and may be Jordan.
    is_address = bare.str.contains(",", literal=True)
    if alone:
        is_address |= found["row"].is_unique() | has_codes
    if len(rows := ends.str.contains("^[A-Z]{2}$").arg_true()) and not has_codes:
        ends.scatter(rows.filter(found["address"][rows].str.contains(_NOT_AMERICAN)), None)
    is_american = ends.str.ends_with(" USA")  # which spares a look-up for each postcode
    ends = pl.select(pl.when(~is_address).then(None).when(is_american).then(pl.lit("USA")).otherwise(ends)).to_series()
    return found.with_columns(country=mapped(ends, country_of_code if has_codes else country_ending))


def _lists(pairs: pl.DataFrame, rows: int) -> pl.Series:
    """Return each record's distinct values, in their order, from pairs of a row and a value."""
    lists = pairs.drop_nulls().group_by("row").agg(pl.all().unique(maintain_order=True))
    return _spread(lists.to_series(1), lists["row"], rows)


def _spread(values: pl.Series, at: pl.Series, rows: int) -> pl.Series:
    places = pl.Series(dtype=pl.UInt32).clear(rows).scatter(at, pl.int_range(len(at), dtype=pl.UInt32, eager=True))
    return values.gather(places)
