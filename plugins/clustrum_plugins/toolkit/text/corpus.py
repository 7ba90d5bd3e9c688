"""A dataset's text, read once for all who need it. Papers are in the dataset's order."""

from collections.abc import Sequence

from clustrum import Dataset, UserError, progress
from clustrum.helpers import listing
from clustrum_plugins.toolkit.text.words import FIELDS, Words, read_words


def text_fields(dataset: Dataset, fields: Sequence[str] = FIELDS) -> tuple[str, ...]:
    """Return those of the fields that the records have, or refuse if there is none."""
    assert dataset.documents is not None
    columns = dataset.documents.columns
    if not (present := tuple(name for name in dict.fromkeys(fields) if name in columns)):
        mend = "Export them with their text, or name the columns that hold it, as in graph.fields=[NAME]."
        raise UserError(f"These records have none of the fields {listing(list(fields))}. {mend}")
    return present


def words_of(dataset: Dataset, fields: Sequence[str] = FIELDS) -> Words:
    """Return the words of a dataset's documents."""
    present = text_fields(dataset, fields)

    def read() -> Words:
        assert dataset.documents is not None
        progress("Reading the papers' text")
        return read_words(dataset.documents, present)

    return dataset.memo(("words", present), read)
