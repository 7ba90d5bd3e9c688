from .binary import NPY, PARQUET, is_array, read_array, read_parquet, refusing_damage
from .body import read_strictly
from .delimited import Table, read_table, table_text, unguarded
from .headings import (
    COMMENT,
    ID,
    LABEL,
    MISSING,
    find_heading,
    inert,
    is_number,
    is_word,
    named_heading,
    plain,
)
from .labels import as_text, check_labels, label_each, lookalikes, read_labels, reference_labels
from .layout import SAMPLE_ROWS, SEPARATORS, Layout, find_layout, parse_rows, require_width, start_of
from .memory import require_room_to_join, require_room_to_read
from .parts import XLS, ZIP, Part, first_table, parts_of
from .text import OtherContentError, named_file, read_bytes, to_utf8

__all__ = [
    "COMMENT",
    "ID",
    "LABEL",
    "MISSING",
    "NPY",
    "PARQUET",
    "SAMPLE_ROWS",
    "SEPARATORS",
    "XLS",
    "ZIP",
    "Layout",
    "OtherContentError",
    "Part",
    "Table",
    "as_text",
    "check_labels",
    "find_heading",
    "find_layout",
    "first_table",
    "inert",
    "is_array",
    "is_number",
    "is_word",
    "label_each",
    "lookalikes",
    "named_file",
    "named_heading",
    "parse_rows",
    "parts_of",
    "plain",
    "read_array",
    "read_bytes",
    "read_labels",
    "read_parquet",
    "read_strictly",
    "read_table",
    "reference_labels",
    "refusing_damage",
    "require_room_to_join",
    "require_room_to_read",
    "require_width",
    "start_of",
    "table_text",
    "to_utf8",
    "unguarded",
]
