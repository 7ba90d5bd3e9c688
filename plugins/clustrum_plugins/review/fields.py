"""What a review makes of a corpus's fields, where it has them."""

from clustrum import UserError
from clustrum_plugins.corpus import EXPORTING_REFERENCES, Corpus, Terms, cut_references

ACTORS = {
    "sources": "distinct_sources",
    "authors": "distinct_authors",
    "institutions": "distinct_institutions",
    "countries": "countries",
}


def actors_of(corpus: Corpus, kind: str) -> Terms | None:
    """Return the sources, authors, institutions or countries of the documents, if they have any."""
    try:
        return corpus.field_terms(ACTORS[kind]) or None
    except UserError:
        return None


def lack_of_references(corpus: Corpus) -> str | None:
    """Say why nothing can be made of the references, and what to export; None if they are there and whole."""
    return cut_references(corpus.documents) if corpus.has("references") else EXPORTING_REFERENCES
