"""Names for subject codes, from a table that the user gives."""

import polars as pl

from clustrum import UserError
from clustrum_plugins.tables import named_file, read_table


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
