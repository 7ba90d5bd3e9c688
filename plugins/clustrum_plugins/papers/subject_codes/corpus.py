"""What the study says of the codes themselves: the commonest, the commonest pairs, and their top-level classes."""

from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Graph, UserError
from clustrum.helpers import unknown
from clustrum_plugins.corpus import Terms, code_names, cooccurrences, top_class
from clustrum_plugins.numerics import document_weights


class CodeCorpus:
    """A graph of codes. `codes` has a row a node: `code`, `class`, `documents` and, if a table gives them, names."""

    def __init__(self, graph: Graph, names_file: str | None) -> None:
        self.graph = graph
        self.terms = Terms(graph.nodes, graph.incidence)
        code = pl.col("code")
        self.codes = pl.DataFrame({"code": graph.nodes, "documents": self.terms.frequency})
        self.codes = self.codes.with_columns(top_class(code).fill_null(code).str.to_uppercase().alias("class"))
        if names_file:
            names = code_names(names_file, pl.concat([graph.nodes, self.codes["class"]]))
            self.codes = self.codes.with_columns(name=names[: len(graph)], class_name=names[len(graph) :])

    @cached_property
    def has_classes(self) -> bool:
        """Whether the nodes fall into classes, or are classes. The first words of free keywords are neither."""
        codes, classes = self.codes["code"], self.codes["class"]
        return 2 * classes.n_unique() <= len(codes) or not codes.str.contains(" ").any()

    def find_class(self, wanted: str | None) -> str | None:
        """Return the class of that name, or by default the most used of those with two codes or more."""
        classes = self.codes.group_by("class").agg(pl.len(), pl.col("documents").sum())
        if wanted is None:
            several = classes.filter(pl.col("len") > 1).sort("documents", "class", descending=[True, False])
            return several["class"][0] if len(several) and self.has_classes else None
        if not self.has_classes:
            raise UserError("study.map_class is set, but these terms are not codes with top-level classes.")
        for spelling in (wanted.upper(), wanted.zfill(2)):
            if spelling in classes["class"]:
                return spelling
        raise unknown("study.map_class", wanted, classes["class"].to_list())

    def top_codes(self, rows: int) -> pl.DataFrame:
        """Return the codes that most documents hold."""
        shown = [column for column in ("code", "class_name", "name", "documents") if column in self.codes.columns]
        return self.codes.select(shown).sort("documents", descending=True, maintain_order=True).head(rows)

    def top_pairs(self, rows: int) -> pl.DataFrame:
        """Return the pairs of codes that most documents hold."""
        pairs = sparse.triu(cooccurrences(self.graph), format="coo")
        top = np.argsort(-pairs.data, kind="stable")[:rows]
        described = self.codes.select(pl.selectors.by_name("code", "name", require_all=False))
        one = described[pairs.row[top]].select(pl.all().name.suffix("_1"))
        other = described[pairs.col[top]].select(pl.all().name.suffix("_2"))
        return one.hstack(other).with_columns(documents=pairs.data[top])

    def share_never_together(self) -> float:
        """Return the share of the pairs of codes that no document holds."""
        n = len(self.graph)
        return 1 - cooccurrences(self.graph).nnz / (n * (n - 1)) if n > 1 else 0.0

    def class_graph(self) -> Graph:
        """Return the document-normalised graph of the top-level classes."""
        classes = self.terms.renamed(self.codes["class"])
        return Graph(classes.names, document_weights(classes.incidence), frequency=classes.frequency)

    def class_names(self) -> dict[str, str]:
        """Return the names that the table gives to classes."""
        if "class_name" not in self.codes.columns:
            return {}
        return dict(self.codes.select("class", "class_name").drop_nulls().unique().iter_rows())
