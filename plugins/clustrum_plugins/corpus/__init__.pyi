from .citations import CALLON_1991
from .cleaning import accounts, publisher_note, with_shares
from .flat_file import flat_corpus, from_flat_corpus, is_flat_corpus, write_corpus
from .identity.author_names import SPOKEN, holds_people, short_names
from .identity.countries import country_ending, country_of_code
from .identity.institution_names import GENERIC, institution_words
from .identity.letter_case import is_shouted, usual_case, usual_name
from .identity.matching import Matches, decide, neighbours, settle
from .identity.spelling import folded, gist, is_slip, likeness, same_source, unaccented
from .model import PROSE_FIELDS, Corpus, carrying_thesaurus
from .searching import SEARCHED, mentions, searchable, terms_named
from .strategic import draw_diagram, place_clusters
from .terms.codes import (
    code_names,
    extract_codes,
    holds_only_codes,
    non_codes,
    primary_class,
    reference_classes,
    top_class,
)
from .terms.cut_lists import cut_references
from .terms.fields import EXPORTING_REFERENCES, USUAL_FIELDS, filled_cells, find_field, holds_keywords
from .terms.lists import COMMAS, EMPTY_CELL, LIST_MARKS, split_terms, without_placeholders
from .terms.publishers import publisher_bound
from .terms.terms import TermGraph, Terms, Works, column_terms, cooccurrences
from .terms.thesaurus import is_replacement, read_rules, shared_thesaurus
from .text.naming import Description, Namer
from .text.space import (
    CLOSE,
    COMMONEST_SHARE,
    FIELD_WEIGHTS,
    PAIR_WEIGHT,
    POWERS,
    SEARCHED_ONCE,
    TextGraph,
    TextSpace,
    count_terms,
    least_holders,
    neighbours_in_sample,
    tf_idf,
)
from .text.words import FIELDS, Words, field_texts, text_fields, words_of
from .vocabulary import Choice, Vocabulary, vocabulary_of
from .year_ranges import LAST_YEAR, YEARS_HELP, Years, as_typed, period
from .years import known_years, stray_years

__all__ = [
    "CALLON_1991",
    "CLOSE",
    "COMMAS",
    "COMMONEST_SHARE",
    "EMPTY_CELL",
    "EXPORTING_REFERENCES",
    "FIELDS",
    "FIELD_WEIGHTS",
    "GENERIC",
    "LAST_YEAR",
    "LIST_MARKS",
    "PAIR_WEIGHT",
    "POWERS",
    "PROSE_FIELDS",
    "SEARCHED",
    "SEARCHED_ONCE",
    "SPOKEN",
    "USUAL_FIELDS",
    "YEARS_HELP",
    "Choice",
    "Corpus",
    "Description",
    "Matches",
    "Namer",
    "TermGraph",
    "Terms",
    "TextGraph",
    "TextSpace",
    "Vocabulary",
    "Words",
    "Works",
    "Years",
    "accounts",
    "as_typed",
    "carrying_thesaurus",
    "code_names",
    "column_terms",
    "cooccurrences",
    "count_terms",
    "country_ending",
    "country_of_code",
    "cut_references",
    "decide",
    "draw_diagram",
    "extract_codes",
    "field_texts",
    "filled_cells",
    "find_field",
    "flat_corpus",
    "folded",
    "from_flat_corpus",
    "gist",
    "holds_keywords",
    "holds_only_codes",
    "holds_people",
    "institution_words",
    "is_flat_corpus",
    "is_replacement",
    "is_shouted",
    "is_slip",
    "known_years",
    "least_holders",
    "likeness",
    "mentions",
    "neighbours",
    "neighbours_in_sample",
    "non_codes",
    "period",
    "place_clusters",
    "primary_class",
    "publisher_bound",
    "publisher_note",
    "read_rules",
    "reference_classes",
    "same_source",
    "searchable",
    "settle",
    "shared_thesaurus",
    "short_names",
    "split_terms",
    "stray_years",
    "terms_named",
    "text_fields",
    "tf_idf",
    "top_class",
    "unaccented",
    "usual_case",
    "usual_name",
    "vocabulary_of",
    "with_shares",
    "without_placeholders",
    "words_of",
    "write_corpus",
]
