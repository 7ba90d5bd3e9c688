"""The draft's methods: what a reader needs to judge the results. The page has every parameter."""

from pathlib import PurePath

from clustrum import Citation, Draft, Note, Result
from clustrum.helpers import counted, listing
from clustrum_plugins.evaluation import HENNIG_2007, STABLE, TRUSTED, resampling_shortcut
from clustrum_plugins.review.main_path import MainPath
from clustrum_plugins.review.manuscript.material import Material
from clustrum_plugins.review.trend_test import SHUFFLES

HIRSCH_2005 = Citation(
    ("Hirsch, J. E.",),
    2005,
    "An index to quantify an individual's scientific research output",
    "Proceedings of the National Academy of Sciences",
    "10.1073/pnas.0507655102",
    type="article",
    volume=102,
    number=46,
    pages="16569-16572",
)
EGGHE_2006 = Citation(
    ("Egghe, Leo",),
    2006,
    "Theory and practise of the g-index",
    "Scientometrics",
    "10.1007/s11192-006-0144-7",
    type="article",
    volume=69,
    number=1,
    pages="131-152",
)


def write_methods(draft: Draft, material: Material) -> None:
    """Add the section."""
    parts = [part for run in material.sweep.results for part in run.job.parts()]
    draft.citations += [HIRSCH_2005, EGGHE_2006, HENNIG_2007, *(part.citation for part in parts if part.citation)]
    draft.heading("Methods")
    sections = {
        "Data and screening": _data,
        "Indicators": _indicators,
        "Themes": _themes,
        "Change over time": _time,
        "Groups of papers": _groups,
        "Networks": _networks,
    }
    for title, write in sections.items():
        draft.heading(title, sub=True)
        write(draft, material)


def _data(draft: Draft, material: Material) -> None:
    run = material.run
    facts, counts = run.facts("dataset"), run.record.counts
    read, filtered, excluded = (
        [(step, count) for step, count, own in facts.get("flow", ()) if own == kind]
        for kind in ("read", "filtered", "excluded")
    )
    # Where a file does not name its database, the flow names the file.
    named = [(name, count) for name, count in read if not PurePath(name).suffix[1:].isalnum()]
    sources = listing([f"{name} ({count:,})" if read[1:] else name for name, count in named], None)
    total = counted(sum(count for _, count in read) or counts["documents"], "records")
    origin = f"{'' if named == read else ', partly'} from {sources}" if named else ""
    sentences = [f"We retrieved {total}{origin}."]
    sentences += [f"The query was {query}." for query in facts.get("queries", ())]
    if missing := counts.get("not_downloaded"):
        sentences.append(f"Of these, {missing:,} could not be downloaded.")
    if "duplicates" in counts:
        alike = " and by title, authors, year and source" if run.params.get("dataset.merge") == "titles" else ""
        found = f"{counts['duplicates']:,}" if counts["duplicates"] else "none"
        were = "were" if counts["duplicates"] > 1 else "was"
        sentences.append(f"Duplicates were sought by their identifiers{alike}, and {found} {were} removed.")
    if filtered:
        sentences.append(f"Automatic filters removed {_reasons(filtered)}.")
    if excluded:
        sentences.append(f"We screened the remaining records, and excluded {_reasons(excluded)}.")
    prisma = material.analyses.get("screening")
    following = f", in a flow that follows PRISMA 2020 ({prisma.citation.in_text})" if prisma else ""
    sentences.append(Note(f"This left {counted(counts['documents'], 'papers')} for analysis{following}.", "flow"))
    if rules := counts.get("thesaurus_replacing", 0) + counts.get("thesaurus_dropping", 0):
        sentences.append(f"A thesaurus of {counted(rules, 'rules')} merged or removed terms and names in all fields.")
    draft.paragraph(*sentences)
    draft.placeholder("Give the databases and indexes searched, the query and the date of the search.")
    draft.figure("flow", "The flow of records from the search to the analysis.")


def _reasons(steps: list[tuple[str, int]]) -> str:
    reasons = "; ".join(f"{step}: {count:,}" if steps[1:] else step for step, count in steps)
    return f"{counted(sum(count for _, count in steps), 'records')} ({reasons})"


def _indicators(draft: Draft, material: Material) -> None:
    tables, sentences = material.tables, []
    if kinds := [kind for kind in ("authors", "institutions", "countries") if kind in tables]:
        sentences.append(f"A paper counted in full for each of its {listing(kinds)}.")
    if "authors" in tables:
        identifiers = "their identifiers or else by " if material.run.facts("description")["author_ids"] else ""
        sentences.append(f"Authors were told apart by {identifiers}their names, co-authors, institutions and subjects.")
    if "cited_references" in tables:
        sentences.append("Cited works were matched across their spellings, and counted once for each citing paper.")
    if "most_cited" in tables and tables["most_cited"]["citations"].count():
        sentences.append(
            f"Citation counts are those of the database. The h-index ({HIRSCH_2005.in_text}) and the g-index "
            f"({EGGHE_2006.in_text}) cover only the papers of the corpus."
        )
    if "most_cited" in tables and tables["most_cited"]["against_year"].count():
        sentences.append(
            "Since older papers have had longer to be cited, we also divided each paper's citations by the mean of "
            "the corpus's papers of the same year. These normalised citations say little in years with few papers."
        )
    draft.paragraph(*sentences)
    named = (name for name in ("bradford", "lotka", "reference_years") if name in material.analyses)
    draft.paragraph(*(material.analyses[name].methods_text(material.run) for name in named))


def _clustering(run: Result) -> str:
    seeds = run.params.get("consensus")
    variant = "a variant of " if run.params["clusterer"] == "leiden" else ""  # its refinement is greedy
    return (
        variant
        + run.job.clusterer.in_prose()
        + (f", taking the consensus of {seeds} runs" if seeds and seeds > 1 else "")
    )


def _themes(draft: Draft, material: Material) -> None:
    if "themes" not in material.analyses:
        return
    run = material.run
    graph, facts = run.facts("graph"), run.facts("themes")
    if run.params["graph"] == "text" and not run.params.get("graph.model"):
        linking = (
            f"We represented each paper by the stemmed words and word pairs of its {listing(graph['text_fields'])}, "
            f"weighted by TF-IDF, and linked it to its {graph['neighbours']:,} nearest papers by cosine similarity."
        )
        if short := graph.get("too_little_text"):
            linking += f" We left out {counted(short, 'papers')} with too little text."
    else:
        linking = run.job.graph.methods_text(run)
    sentences = [linking, f"This network was clustered with {_clustering(run)}."]
    if facts["chosen"]:
        sentences.append(
            f"We repeated this at {facts['levels']} resolutions, and took as themes the clusters that recurred best in "
            "bootstrap samples of the papers."
        )
    if facts["thin"]:
        sentences.append(
            f"The {counted(facts['thin'], 'papers')} with only a title did not form themes, and were assigned to the "
            "themes of the other papers by a linear support vector machine."
        )
    sentences.append("Each theme was named by phrases that are frequent in it and rare elsewhere.")
    if decided := facts.get("decided"):
        sentences.append(
            f"We then set or accepted the themes of {counted(decided, 'papers')}, and their names. To check "
            "these themes against the final clustering, we matched each cluster to its most common theme. The match "
            f"agreed with our theme for {1 - facts['elsewhere'] / decided:.0%} of these papers."
        )
    if assigned := facts.get("assigned"):
        sentences.append(f"The other {counted(assigned, 'papers')} were assigned to our themes by a linear classifier.")
    draft.paragraph(*sentences)
    if resamples := facts.get("resamples"):
        draft.paragraph(
            f"To test the themes, we repeated the clustering on {counted(resamples, 'bootstrap samples')} of the "
            f"papers ({HENNIG_2007.in_text}). A theme's stability is its mean Jaccard overlap with the most similar "
            f"cluster of a sample, adjusted for chance. We call it stable from {STABLE}, unstable below {TRUSTED}, and "
            f"doubtful in between.{resampling_shortcut(material.run)}"
        )


def _time(draft: Draft, material: Material) -> None:
    sentences = []
    if trends := material.analyses.get("trends"):
        sentences.append(
            "For each theme we found the two or three spans of years that best fit its share of the papers, and "
            f"compared that fit with the best of any theme in {SHUFFLES:,} permutations of the years, at a family-wise "
            f"level of {trends.level:g}. Only complete years counted, and only papers with comparable records, such as "
            "those with an abstract where that share changed. We report a change only if it also held among all "
            "papers and without the most extreme year."
        )
    if bursts := material.analyses.get("bursts"):
        sentences.append(
            f"Bursts of terms were detected with {bursts.in_prose()}, and tested against chance at a false discovery "
            "rate of 5%."
        )
    draft.paragraph(*sentences)


def _groups(draft: Draft, material: Material) -> None:
    if groups := material.analyses.get("groups"):
        draft.paragraph(groups.methods_text(material.run))


def _networks(draft: Draft, material: Material) -> None:
    sentences, runs = [], []
    if run := material.network("keywords"):
        by_text = run.facts("graph").get("weight") == "context"
        sentences.append(
            f"After merging variant spellings, we mapped the {run.record.counts['nodes']:,} commonest keywords, linked "
            f"by {'the similarity of the texts of their papers' if by_text else 'the papers that they share'}."
        )
        runs.append(run)
    if run := material.network("cocitation"):
        sentences.append(
            f"The {run.record.counts['nodes']:,} most cited works were linked by the cosine of their co-citations."
        )
        runs.append(run)
    if runs:
        samples = counted(runs[0].facts("bootstrap").get("resamples", 0), "bootstrap samples")
        which = "Both networks were" if runs[1:] else "This network was"
        sentences.append(f"{which} clustered with {_clustering(runs[0])}, and the clusters were tested on {samples}.")
    if (run := material.network("citation")) and "main_path" in run.record.analysed:
        sentences.append(MainPath().methods_text(run))
    draft.paragraph(*sentences)
