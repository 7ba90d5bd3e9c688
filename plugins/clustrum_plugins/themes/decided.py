"""Themes as a person decided them, and the table in which they decide."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, Findings, Note
from clustrum.helpers import counted, listing, term_keys
from clustrum_plugins.themes.assigning import assigned, like_the_excluded

LEAST_OFFERED = 8  # papers of a new theme
SUSPECT = "like the excluded"
MOSTLY_NEW = 0.75
COLUMNS = ("id", "theme", "exclude", "hint", "title", "first_author", "year", "source", "doi")
CAPTION = (
    "A row a paper, to edit and give back as decisions=FILE. Change a theme's name in all its rows to rename it, to "
    "another's to merge them, or in one row to move that paper. A reason under exclude leaves the paper out."
)


@dataclass(frozen=True)
class Decided:
    """Each node's theme in `labels`, and the `names` of those that a person named, by label.

    basis: "found", "decided" or "assigned". is_doubtful: it was assigned, and another theme fits nearly as well.
    """

    labels: np.ndarray
    names: dict[int, str]
    basis: np.ndarray
    is_doubtful: np.ndarray


def decided(dataset: Dataset, nodes: pl.Series, found: np.ndarray, vectors: sparse.csr_array) -> Decided:
    """Return the themes of the dataset's decisions, with the other papers assigned; or else those `found`."""
    given = _rows(dataset).filter("is_read").select("id", "theme")
    names = nodes.to_frame("id").join(given, "id", "left", maintain_order="left")["theme"]
    labels = term_keys(names).rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1
    spellings = pl.DataFrame({"label": labels, "name": names}).drop_nulls()
    named = dict(spellings.group_by("label").agg(pl.col("name").mode().max()).iter_rows())
    if len(named) < 2:  # no choice to learn from
        basis = np.where(labels < 0, "found", "decided")
        return Decided(np.where(labels < 0, found + 1, labels), named, basis, np.zeros(len(found), bool))
    filled, is_doubtful = assigned(vectors, labels)
    return Decided(filled, named, np.where(labels < 0, "assigned", "decided"), is_doubtful)


def suspects(dataset: Dataset, papers: pl.DataFrame) -> np.ndarray:
    """Mark the papers that the decisions lack, and that resemble those which they exclude."""
    rows = _rows(dataset)
    is_new = ~papers["id"].is_in(rows.filter("is_read")["id"].implode()).to_numpy()
    is_suspect = np.zeros(len(papers), bool)
    is_suspect[is_new] = like_the_excluded(rows, papers.filter(is_new))
    return is_suspect


def suspected(ids: pl.Series) -> Findings:
    """Return the note about those papers."""
    text = f"Of the papers that the decisions lack, {len(ids):,} resemble those that you excluded. They stay until you "
    text += f"decide: see the hint “{SUSPECT}” in decisions.csv."
    return Findings(notes=[Note(text, "unrelated", ids)] if len(ids) else [])


def new_groups(themes: Decided, found: np.ndarray) -> list[np.ndarray]:
    """Return the assigned papers of each `found` theme that is mostly new, and is no decided theme that has grown."""
    is_new, groups = themes.basis == "assigned", []
    sizes = np.bincount(themes.labels[~is_new])
    for theme in np.unique(found[is_new]):
        new, old = (np.flatnonzero((found == theme) & each) for each in (is_new, ~is_new))
        has_grown = (2 * np.bincount(themes.labels[old], minlength=len(sizes)) > sizes).any()
        share = len(new) / (len(new) + len(old))
        if len(new) >= LEAST_OFFERED and share >= max(MOSTLY_NEW, (1 + is_new.mean()) / 2) and not has_grown:
            groups.append(new)
    return groups


def account(themes: Decided, found: np.ndarray, offered: list[tuple[str, pl.Series]], nodes: pl.Series) -> Findings:
    """Say how much was decided and assigned, and how far that differs from what was found."""
    is_decided, new = themes.basis == "decided", int((themes.basis == "assigned").sum())
    if not is_decided.any():
        return Findings()
    pairs = pl.DataFrame({"found": found, "theme": themes.labels}).filter(is_decided).group_by(pl.all()).len()
    homes = pairs.sort("len", "theme").unique("found", keep="last")
    facts = {
        "decided": int(is_decided.sum()),
        "assigned": new,
        "doubtful": int(themes.is_doubtful.sum()),
        "elsewhere": int(is_decided.sum() - homes["len"].sum()),
        "joining": homes.filter(pl.col("theme").is_duplicated())["theme"].n_unique(),
    }
    notes, tables, captions = [], {}, {}
    if offered:
        named = listing([f"“{name}” ({len(ids):,})" for name, ids in offered], None)
        text = f"New papers form {counted(len(offered), 'groups')} that no decided theme fits: {named}."
        text += " To make one a theme, copy its hint into the column theme of decisions.csv. Read its titles first, "
        text += "as false hits of the search form such groups too."
        notes.append(Note(text, "new_themes", pl.concat([ids for _, ids in offered])))
        tables["new_themes"] = pl.DataFrame([{"name": name, "papers": len(ids)} for name, ids in offered])
        captions["new_themes"] = "Groups of new papers that fit no decided theme. For now each paper is in the nearest."
    if new:
        text = (
            f"The decisions place {counted(facts['decided'], 'papers')}, and {new:,} more were assigned to their "
            f"themes, {facts['doubtful']:,} of them doubtfully (see the column hint of decisions.csv)."
        )
        notes.append(Note(text, "decisions", nodes.filter(themes.is_doubtful)))
    return Findings(tables=tables, captions=captions, notes=notes, facts=facts)


def decision_table(dataset: Dataset, papers: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each of the `papers`, and the earlier decisions about papers that this run does not have."""
    earlier = _rows(dataset).with_columns(hint=pl.when(~pl.col("is_read")).then(pl.lit("not in these records")))
    kept = earlier.filter(pl.col("exclude").is_null()).select("id", earlier="theme")
    now = papers.join(kept, "id", "left", maintain_order="left").with_columns(
        theme=pl.coalesce("theme_name", "earlier"),
        exclude=pl.lit(None, pl.String),
        first_author=pl.col("authors").str.extract("^[^;]*", 0),
    )
    others = earlier.filter(~pl.col("is_read") | ~pl.col("id").is_in(papers["id"].implode()))
    return pl.concat([now.select(COLUMNS), others.select(COLUMNS)], how="vertical_relaxed")


def _rows(dataset: Dataset) -> pl.DataFrame:
    schema = {**dict.fromkeys(COLUMNS, pl.String), "year": pl.Int64, "is_read": pl.Boolean}
    return dataset.tables.get("decisions_read", pl.DataFrame(schema=schema))
