"""Themes as a person decided them, and the table in which they decide."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Dataset, Findings, Note
from clustrum.helpers import PALETTE, cluster_colour, counted, listing, term_keys
from clustrum_plugins.themes.assigning import assigned, like_the_excluded

LEAST_OFFERED = 8  # papers of a new theme
SUSPECT = "like the excluded"
MOSTLY_NEW = 0.75
COLUMNS = ("id", "theme", "exclude", "hint", "title", "first_author", "year", "source", "doi", "colour")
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

    def renamed(self, names: Mapping[int, str]) -> "Decided":
        """Return the themes with these names too, by label. Naming a theme decides its papers."""
        labels, named = _by_name(pl.Series([*map({**self.names, **names}.get, self.labels.tolist())], dtype=pl.String))
        basis = np.where(np.isin(self.labels, list(names)) & (self.basis == "found"), "decided", self.basis)
        return replace(self, labels=np.where(labels < 0, self.labels + len(named), labels), names=named, basis=basis)


def _by_name(names: pl.Series) -> tuple[np.ndarray, dict[int, str]]:
    """Return a label for each paper, or -1, and each label's name. Papers with one name, in any case, are one theme."""
    labels = term_keys(names).rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1
    spellings = pl.DataFrame({"label": labels, "name": names}).drop_nulls()
    return labels, dict(spellings.group_by("label").agg(pl.col("name").mode().max()).iter_rows())


def decided(dataset: Dataset, nodes: pl.Series, found: np.ndarray, vectors: sparse.csr_array) -> Decided:
    """Return the themes of the dataset's decisions, with the other papers assigned; or else those `found`."""
    labels, named = _by_name(_rows_of(dataset, nodes)["theme"])
    if len(named) < 2:  # no choice to learn from
        basis = np.where(labels < 0, "found", "decided")
        return Decided(np.where(labels < 0, found + 1, labels), named, basis, np.zeros(len(found), bool))
    filled, is_doubtful = assigned(vectors, labels)
    return Decided(filled, named, np.where(labels < 0, "assigned", "decided"), is_doubtful)


def colours(dataset: Dataset, nodes: pl.Series, labels: np.ndarray, found: np.ndarray) -> list[str]:
    """Return each theme's colour: the commonest in its rows of the decisions, or else one that is least in use."""
    rows = _rows_of(dataset, nodes).with_columns(label=labels).drop_nulls(["theme", "colour"])
    kept = dict(rows.group_by("label").agg(pl.col("colour").mode().min()).sort("label").iter_rows())
    if not kept:
        return [cluster_colour(theme) for theme in range(labels.max() + 1)]
    uses, origins, chosen = Counter(kept.values()), set(), list[str]()
    for theme in range(labels.max() + 1):
        colour = kept.get(theme)
        # Papers that were split off a larger theme still have its colour in their rows, and were found with it.
        origin = colour, np.bincount(found[labels == theme]).argmax()
        if colour is None or (origin in origins and colour in PALETTE):
            colour = min(PALETTE, key=uses.__getitem__)
            uses[colour] += 1
        origins.add(origin)
        chosen.append(colour)
    return chosen


def suspects(dataset: Dataset, papers: pl.DataFrame) -> np.ndarray:
    """Mark the papers that the decisions lack, and that resemble those which they exclude."""
    rows = _rows(dataset)
    is_new = ~papers["id"].is_in(rows.filter("is_read")["id"].implode()).to_numpy()
    is_suspect = np.zeros(len(papers), bool)
    is_suspect[is_new] = like_the_excluded(rows, papers.filter(is_new))
    return is_suspect


def suspected(ids: pl.Series) -> Findings:
    """Return the note about those papers."""
    text = f"Of the papers with no theme in your decisions, {len(ids):,} resemble those that you excluded. They stay "
    text += f"until you decide: see the hint “{SUSPECT}” in decisions.csv."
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


def decision_table(dataset: Dataset, papers: pl.DataFrame, palette: list[str]) -> pl.DataFrame:
    """Return a row for each of the `papers`, and the earlier decisions about papers that this run does not have."""
    earlier = _rows(dataset).with_columns(hint=pl.when(~pl.col("is_read")).then(pl.lit("not in these records")))
    kept = earlier.filter(pl.col("exclude").is_null()).select("id", earlier="theme", earlier_colour="colour")
    colour = pl.col("theme").replace_strict(dict(enumerate(palette)))
    is_settled = pl.col("basis") != "assigned"  # else it may become a new theme, which needs a colour of its own
    now = papers.join(kept, "id", "left", maintain_order="left").with_columns(
        theme=pl.coalesce("theme_name", "earlier"),
        colour=pl.coalesce(pl.when(is_settled).then(colour), "earlier_colour"),
        exclude=pl.lit(None, pl.String),
        first_author=pl.col("authors").str.extract("^[^;]*", 0),
    )
    others = earlier.filter(~pl.col("is_read") | ~pl.col("id").is_in(papers["id"].implode()))
    return pl.concat([now.select(COLUMNS), others.select(COLUMNS)], how="vertical_relaxed")


def _rows_of(dataset: Dataset, nodes: pl.Series) -> pl.DataFrame:
    return nodes.to_frame("id").join(_rows(dataset).filter("is_read"), "id", "left", maintain_order="left")


def _rows(dataset: Dataset) -> pl.DataFrame:
    schema = {**dict.fromkeys(COLUMNS, pl.String), "year": pl.Int64, "is_read": pl.Boolean}
    return dataset.tables.get("decisions_read", pl.DataFrame(schema=schema))
