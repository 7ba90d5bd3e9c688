"""How a corpus came about, for a methods section."""

from collections import Counter
from collections.abc import Mapping

from clustrum import Result
from clustrum.helpers import counted, listing
from clustrum_plugins.corpus import LAST_YEAR, period
from clustrum_plugins.readers.records.dialects import dialects
from clustrum_plugins.readers.records.filters import Filters


def describe_reading(run: Result, columns: Mapping[str, list[str]], by_title: bool) -> str:
    """Say how many records came from which database, and what was set aside or merged."""
    counts, facts = run.record.counts, run.facts("dataset")
    by_origin = Counter[str]()
    for form, count in facts.get("formats", {}).items():
        by_origin[_origin(form, run.record.in_memory)] += count
    total = counted(counts["records_read"], "records")
    if len(by_origin) > 1:
        parts = listing((f"{count:,} {origin}" for origin, count in by_origin.items()), None)
        sentences = [f"We read {total}: {parts}."]
    else:
        sentences = [f"We read {' '.join([total, *by_origin])}."]
    sentences += [f"The query was {query}." for query in facts.get("queries", ())]
    if missing := counts.get("not_downloaded"):
        sentences.append(f"The search matched {counted(missing, 'further works')}, which the download lacks.")
    if mixed := counts.get("mixed_keywords"):
        sentences.append(f"We took Scopus's index terms out of the author keywords of {counted(mixed, 'records')}.")
    if set_aside := counts.get("set_aside"):
        sentences.append(f"We set aside {counted(set_aside, 'further records')} as damaged or empty.")
    if facts.get("gathered"):
        sentences.append("Rows of a table that describe the same document were joined.")
    if duplicates := counts.get("duplicates"):
        alike = "same identifier or same content"
        if titled := facts.get("merged_by_title"):
            alike = f"by identifier, content or, for {titled:,} of them, by title, authors, year, source and pages"
        sentences.append(f"We merged {counted(duplicates, 'duplicates')} ({alike}).")
    elif "duplicates" in counts:
        sentences.append(
            f"No duplicates were found by identifier{' or by title, author and year' if by_title else ''}."
        )
    sentences += [f"The field {field} was read from {listing(names, None)}." for field, names in columns.items()]
    return " ".join(sentences)


def describe_screening(run: Result, filters: Filters) -> str:
    """Say what each filter left out, and how many documents remained."""
    sentences, facts = [], run.facts("dataset")
    if (limits := period(filters.years)) and "other_years" in facts:
        undated = f", {facts['undated']:,} of them for having no year" if facts["undated"] else ""
        left_out = f"which excluded {facts['other_years']:,}{undated}"
        sentences.append(f"We kept the documents {published(*limits)}, {left_out}.")
    where = "whose title, abstract or keywords"
    steps = {
        "types": f"We kept the documents of the type {_either(filters.types)}, which excluded",
        "languages": f"We kept the documents in {_either(filters.languages)}, which excluded",
        "keep": f"We kept the documents with {_values(filters.keep, ' and ')}, which excluded",
        "drop": f"We removed the documents with {_values(filters.drop, ' or ')}, which were",
        "include": f"We kept the documents {where} mention {_either(filters.include, quoted=True)}, which excluded",
        "exclude": f"We removed the documents {where} mention {_either(filters.exclude, quoted=True)}, which were",
        "exclude_retracted": "We removed the papers that their records mark as retracted or withdrawn, which were",
        "exclude_ids": "We removed the documents on our list of exclusions, which were",
        "decisions": "We then excluded papers by our own decision, which were",
    }
    for name, words in steps.items():
        if (count := run.record.counts.get(f"excluded_by_{name}")) is not None:
            sentences.append(f"{words} {count:,}.")
    counts = run.record.counts
    sentences.append(f"The corpus held {counted(counts['documents'], 'documents')}.")
    if retracted := counts.get("retracted"):
        sentences.append(f"We kept {counted(retracted, 'retracted papers')} among them.")
    done = {"replaced": counts.get("thesaurus_replacing"), "removed": counts.get("thesaurus_dropping")}
    if changes := [f"{verb} {counted(count, 'terms')}" for verb, count in done.items() if count]:
        sentences.append(f"In all fields, a thesaurus {' and '.join(changes)}.")
    return " ".join(sentences)


def _values(wanted: Mapping[str, tuple[str, ...]], joint: str) -> str:
    return joint.join(f"the {field} {_either(values)}" for field, values in wanted.items())


def _either(values: tuple[str, ...], quoted: bool = False) -> str:
    return " or ".join(f"“{value}”" if quoted else value for value in values)


def _origin(form: str, in_memory: bool) -> str:
    databases = (each.source for each in dialects().values() if each.source and form.startswith(each.source))
    if database := next(databases, None):
        return f"exported from {database}"
    return "from a table given in Python" if in_memory else f"in {form} format"


def published(first: int, last: int) -> str:
    """Return a period in words."""
    if first == last:
        return f"published in {first}"
    if not first or last == LAST_YEAR:
        return f"published in {first} or later" if first else f"published in {last} or earlier"
    return f"published from {first} to {last}"
