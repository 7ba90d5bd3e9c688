"""Subject codes as Polars expressions: finding them in text, rolling them up, and their top-level class.

Only finding them knows the Mathematics Subject Classification (MSC). The rest takes codes of any scheme.
"""

import polars as pl

from clustrum import UserError
from clustrum_plugins.tables import named_file, read_table

# 62G05, 62Gxx, 62-01 and 62-XX, and the forms used before 1970: 08.30 and 60.0X.
_MSC = r"(?i)^[0-9]{2}(?:[A-Z-](?:[0-9]{2}|XX)|\.[0-9][0-9X])$"
_TOKEN = r"[^\s,;:|()\[\]{}*]+"
_RANK_WORDS = ["PRIMARY", "SECONDARY"]


def extract_codes(text: pl.Expr) -> pl.Expr:
    """Return the MSC codes in text such as "60H15 (35R60 28Dxx)": a list in the order written, each code once.

    MathSciNet and zbMATH both write the primary code first.
    """
    code = pl.element().filter(pl.element().str.contains(_MSC))
    return _tokens(text).list.eval(code.str.replace(r"([A-Z])XX$", "${1}xx")).list.unique(maintain_order=True)


def non_codes(text: pl.Expr) -> pl.Expr:
    """Return the list of words in the text that `extract_codes` leaves out, such as THESIS."""
    word = pl.element()
    return _tokens(text).list.eval(word.filter(~word.str.contains(_MSC) & ~word.is_in(_RANK_WORDS)))


def holds_only_codes(text: pl.Expr) -> pl.Expr:
    """Say whether text is a list of MSC codes and nothing else, as zbMATH's keywords are."""
    return ((extract_codes(text).list.len() > 0) & (non_codes(text).list.len() == 0)).fill_null(False)


def _tokens(text: pl.Expr) -> pl.Expr:
    # BibTeX writes the hyphen of 60-01 as a dash, and a sentence ends its last code with a full stop.
    plain = text.str.to_uppercase().str.replace_all("[-\u2010-\u2015\u2212]+", "-").str.replace_all(r"\.(\s|$)", " ")
    return plain.str.extract_all(_TOKEN)


def roll_up(code: pl.Expr, prefix: int | None) -> pl.Expr:
    """Return a code's first `prefix` characters: 62G05 gives 62G at 3, and 62 at 2. None or 0 leaves it whole."""
    return code.str.slice(0, prefix).str.strip_chars_end() if prefix else code


def top_class(code: pl.Expr) -> pl.Expr:
    """Return a code's leading digits, or else its leading letters: 62 of 62G05, C of C14, math of math.PR."""
    return code.str.extract(r"^\s*([0-9]+|\p{L}+)")


def primary_class(codes: pl.Expr) -> pl.Expr:
    """Return the top-level class of the first code in each list, and null for an empty list."""
    return top_class(codes.list.first())


def reference_classes(codes: pl.Series) -> pl.Series | None:
    """Return the top-level class of each of a graph's codes, or None if that would group no two of them, or all."""
    classes = pl.select(label=top_class(pl.lit(codes))).to_series()
    return classes if 1 < classes.drop_nulls().n_unique() < classes.count() else None


def code_names(file: str, codes: pl.Series) -> pl.Series:
    """Return each code's name, or null where the table has none.

    The table has a column of codes, then one of names; a header and other columns do no harm.
    """
    cells = read_table(named_file("graph.names", file), header=False).cells
    if cells.width < 2:
        raise UserError(f"{file} has one column. A table of names needs two: a code, then its name.")
    wanted, keys = codes.to_frame("key").select(_key(pl.all())), cells.select(_key(pl.all()))
    matches = [wanted["key"].is_in(column.drop_nulls().implode()).sum() for column in keys]
    at = matches.index(max(matches))
    names = pl.DataFrame({"key": keys[:, at], "name": cells[:, at + 1 if at + 1 < cells.width else at - 1]})
    names = names.drop_nulls().unique("key", keep="first")
    return wanted.join(names, "key", "left", maintain_order="left")["name"]


def _key(code: pl.Expr) -> pl.Expr:
    """The MSC writes its upper levels as 62-XX and 62Gxx, and a spreadsheet saves the class 05 as 5."""
    return code.str.to_uppercase().str.replace(r"^(\d\d[A-Z]?)-?XX$", "${1}").str.replace(r"^0(\d)$", "${1}")
