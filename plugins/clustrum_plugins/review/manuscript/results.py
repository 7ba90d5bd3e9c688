"""The draft's results: a selection of the review's findings, with the tables and figures that show them."""

from collections.abc import Callable

import polars as pl

from clustrum import Draft, Note
from clustrum.helpers import counted, listing
from clustrum_plugins.evaluation import GRADES
from clustrum_plugins.review.formatting import percent, quoted, with_counts
from clustrum_plugins.review.manuscript.material import Material

ROWS, PORTRAYED, TERMS = 10, 6, 4
LEAST_COMPARED = 30  # papers of a theme, for its citations to be set against another's
_RANKING = {"papers": "Papers", "citations": "Citations", "h_index": "h-index", "g_index": "g-index"}


def write_results(draft: Draft, material: Material) -> None:
    """Add the section."""
    draft.heading("Results")
    sections = {
        "Growth of the literature": _growth,
        "Sources": _sources,
        "Authors, institutions and countries": _people,
        "The most cited papers": _citations,
        "Themes": _themes,
        "Themes over time": _trends,
        "Groups of papers": _groups,
        "Keywords": _words,
        "The works that the field builds on": _references,
        "Limits of the data": _limits,
    }
    for title, write in sections.items():
        draft.heading(title, sub=True)
        write(draft, material)


def _columns(table: pl.DataFrame, headings: dict[str, str]) -> pl.DataFrame:
    """Return those of the columns that have values, under their headings. A year is no quantity."""
    kept = [table[name].alias(heading) for name, heading in headings.items() if name in table and table[name].count()]
    return pl.DataFrame([each.cast(pl.String) if each.name.lower().endswith("year") else each for each in kept])


def _ranking(draft: Draft, material: Material, name: str, heading: str, more: dict[str, str]) -> None:
    if len(table := material.table(name)):
        leading = _columns(table.filter(pl.col("papers") > 1).head(ROWS), {"name": heading, **_RANKING, **more})
        is_cut = len(table) > ROWS and table["papers"][ROWS] == table["papers"][ROWS - 1] > 1
        tie = " Further ones have as many as the last." if is_cut else ""
        draft.table(name, f"The {name} with the most papers in the corpus.{tie}", leading)


def _growth(draft: Draft, material: Material) -> None:
    draft.paragraph(*material.notes("years"))
    draft.figure("years", material.caption("years"))


def _sources(draft: Draft, material: Material) -> None:
    draft.paragraph(*material.notes("sources"), *material.notes("bradford"))
    _ranking(draft, material, "sources", "Source", {"first_year": "First year"})


def _people(draft: Draft, material: Material) -> None:
    draft.paragraph(*material.notes("authors"), *material.notes("locally_cited_authors"), *material.notes("lotka"))
    _ranking(draft, material, "authors", "Author", {"first_year": "First year", "last_year": "Last year"})
    pairs = material.table("joint_papers").head(3).rows()
    named = [(f"{one}\u2013{other}", count) for one, other, count in pairs if count > 1]
    shared = Note(f"Collaboration is closest for {with_counts(named, 'joint papers')}.", "world") if named else None
    draft.paragraph(*material.notes("institutions"), *material.notes("countries"), shared)
    _ranking(draft, material, "countries", "Country", {"multi_country": "With other countries"})
    if shared or len(material.table("countries")) > ROWS:
        draft.figure("world", material.caption("world"))


def _citations(draft: Draft, material: Material) -> None:
    draft.paragraph(*material.notes("most_cited"))
    if len(table := material.table("most_cited")):
        table = table.head(ROWS).with_columns(
            pl.col("first_author").str.extract("^[^,]*", 0), pl.col("against_year").round(1)
        )
        if "retracted" in table:
            table = table.with_columns(
                title=pl.when("retracted").then(pl.col("title") + " [retracted]").otherwise("title")
            )
        headings = {"title": "Title", "first_author": "First author", "year": "Year", "citations": "Citations"}
        cells = _columns(table, headings | {"against_year": "Normalised", "local_citations": "Within the corpus"})
        draft.table("most_cited", "The most cited papers of the corpus.", cells)


def _themes(draft: Draft, material: Material) -> None:
    if not len(themes := material.table("themes")):
        return
    if not material.has_themes:
        draft.paragraph("The papers were too few, or their text too short or too uniform, to be divided into themes.")
        return
    firm = themes.filter(pl.col("grade").ne_missing(GRADES[-1]), ~pl.col("unrelated"))
    parts = len(material.table("subthemes"))
    within = f". The larger ones divide into {counted(parts, 'sub-themes')}" if parts else ""
    draft.paragraph(
        Note(f"The papers fall into {counted(len(themes), 'themes')}{within}.", "themes"),
        _resampled(themes["grade"]),
        _cited_themes(firm),
    )
    if len(strays := themes.filter("unrelated")):
        draft.placeholder(
            f"Likely false hits of the search: {listing(map(quoted, strays['name']), 6)}, with "
            f"{counted(int(strays['papers'].sum()), 'papers')}. They count in all numbers here. Exclude them in "
            "decisions.csv, or say why they belong."
        )
    if not material.run.facts("themes").get("decided"):
        draft.placeholder("The themes' names are automatic. Give yours in decisions.csv before you edit this text.")
    shown = themes.with_columns(
        pl.col("theme").cast(pl.String),
        share=(100 * pl.col("share")).round(1),
        year=pl.col("mean_year").round().cast(pl.Int64),
        stability=((100 * pl.col("stability")).floor() / 100).round(2),  # so that 0.749 does not read as stable
        name=pl.when("unrelated").then(pl.col("name") + " (likely false hit)").otherwise("name"),
    )
    headings = {"theme": "No.", "name": "Theme", "papers": "Papers", "share": "%", "year": "Mean year"}
    headings |= {"against_year": "Normalised citations", "stability": "Stability", "grade": "Grade"}
    draft.table("themes", "The themes, by size.", _columns(shown, headings))

    portraits = [_portrait(theme) for theme in firm.head(PORTRAYED).iter_rows(named=True)]
    opening = f"The largest themes{'' if len(firm) == len(themes) else ' that can be interpreted'} are as follows."
    draft.paragraph(Note(opening, "themes_map") if portraits else None, *portraits[:3])
    draft.paragraph(*portraits[3:])
    draft.figure(
        "themes_map",
        "The papers, coloured by theme. Papers with similar text lie close together. The legend gives each theme's "
        "number, papers and grade.",
    )


def _portrait(theme: dict) -> str:
    terms = [each.rpartition(" ")[0] for each in theme["terms"].split("; ")]
    further = [term for term in terms if term and term.casefold() not in theme["name"].casefold()][:TERMS]
    text = f"The theme {quoted(theme['name'])} holds {percent(theme['share'])} of the papers"
    text += f", and is also marked by the terms {listing(further, None)}." if further[1:] else "."
    if cited := theme["most_cited_papers"]:
        title, _, year = cited.split(" | ")[0].rpartition(" (")
        text += f" Its most cited paper is {quoted(title)} ({year}." if title and year[:-1].isdigit() else ""
    return text


def _resampled(grades: pl.Series) -> str | None:
    counts = [(int((grades == grade).sum()), grade) for grade in GRADES]
    if not (tally := [f"{count:,} to be {grade}" for count, grade in counts if count]):
        return None
    if len(tally) == 1 and counts[-1][0]:
        return "None of them recurred when the papers were resampled, so we do not interpret them."
    text = f"Resampling the papers showed {listing(tally)}."
    return text + (" We do not interpret the unstable ones." if counts[-1][0] else "")


def _cited_themes(themes: pl.DataFrame) -> str | None:
    ranked = themes.filter(pl.col("papers") >= LEAST_COMPARED).drop_nulls("against_year").sort("against_year")
    if len(ranked) < 2:
        return None
    low, high = (f"{each['against_year']:.2f} for {quoted(each['name'])}" for each in ranked[[0, -1]].to_dicts())
    those = f"Among the themes with {LEAST_COMPARED} or more papers, excluding any unstable or unrelated ones"
    return f"{those}, normalised citations range from {low} to {high}."


def _trends(draft: Draft, material: Material) -> None:
    if not material.has_themes:
        return
    changes = material.notes("theme_trends")
    draft.paragraph(*material.notes("trends", "theme_trends"), *changes[:3])
    draft.paragraph(*changes[3:])
    if changes:
        draft.figure("theme_trends", material.caption("theme_trends"))


def _groups(draft: Draft, material: Material) -> None:
    if not len(groups := material.table("groups")):
        return
    has_figure = "group_trends" in material.sweep.record.figures
    draft.paragraph(
        Note(f"We defined {counted(len(groups), 'groups')} of papers.", "groups"),
        Note("We followed their shares over the years.", "group_trends") if has_figure else None,
    )
    for note in material.notes("groups")[:PORTRAYED]:
        draft.paragraph(str(note))
    rows = [
        group
        | {"share": _estimate(group, "share", percent), "cited": _estimate(group, "against_year", "{:.2f}".format)}
        for group in groups.to_dicts()
    ]
    headings = {"group": "Group", "rule": "Rule", "papers": "Papers", "share": "Share", "cited": "Normalised citations"}
    cells = _columns(pl.DataFrame(rows, infer_schema_length=None), headings | {"trend": "Trend"})
    draft.table("groups", "Our groups of papers, with 95% confidence intervals.", cells)
    draft.figure("group_trends", material.caption("group_trends"))


def _estimate(row: dict, name: str, written: Callable[[float], str]) -> str | None:
    if row[f"{name}_low"] is None:
        return None if row[name] is None else written(row[name])
    return f"{written(row[name])} ({written(row[f'{name}_low'])}\u2013{written(row[f'{name}_high'])})"


def _clusters(material: Material, network: str, nodes: str) -> list[str]:
    """Return how many clusters a network has and how they hold, and then a sentence on each of the first that do."""
    if (run := material.network(network)) is None or "grade" not in (table := material.table(f"{network}_clusters")):
        return []
    clusters = int((run.clustering.sizes > 1).sum())
    opening = f"The {run.record.counts['nodes']:,} {nodes} form {counted(clusters, 'clusters')}."
    sentences: list[str] = [Note(opening, f"{network}_map"), _resampled(table["grade"]) or ""]
    for cluster in table.filter(pl.col("grade") != GRADES[-1]).head(3).iter_rows(named=True):
        leaders = listing(map(quoted, cluster["leading_members"][:3]))
        sentences.append(f"A {cluster['grade']} cluster of {cluster['size']:,} is led by {leaders}.")
    return sentences


def _words(draft: Draft, material: Material) -> None:
    draft.paragraph(*material.notes("commonest_words"), *material.notes("term_bursts"), *material.notes("bursts"))
    draft.figure("commonest_words", material.caption("commonest_words"))
    draft.paragraph(*(sentences := _clusters(material, "keywords", "commonest keywords")))
    if sentences[2:]:  # some cluster holds
        draft.figure(
            "keywords_map",
            "The keywords, coloured by cluster. Areas follow their papers. The legend gives each cluster's number, "
            "keywords and grade.",
        )


def _references(draft: Draft, material: Material) -> None:
    draft.paragraph(*material.notes("cited_references"), *material.notes("spectrogram"))
    if material.notes("cited_references"):
        works = material.table("cited_references").filter(pl.col("citing_papers") > 1).head(ROWS)
        cells = _columns(works, {"work": "Work", "source": "Source", "doi": "DOI", "citing_papers": "Citing papers"})
        draft.table("cited_references", "The works that most papers of the corpus cite.", cells)
    if material.notes("spectrogram"):
        draft.figure("spectrogram", material.caption("spectrogram"))
    path = material.notes("citation_main_path", "citation_historiograph")
    draft.paragraph(*_clusters(material, "cocitation", "most cited works"), *path)
    draft.figure("citation_historiograph", material.caption("citation_historiograph"))


def _limits(draft: Draft, material: Material) -> None:
    draft.paragraph(*material.notes("coverage"))
    for note in material.notes("doubtful_names"):
        draft.placeholder(f"{note} Settle them in doubtful_names.csv.")
    for warning in material.sweep.record.warnings:
        draft.placeholder(f"Mend this, or report it: {warning}")
