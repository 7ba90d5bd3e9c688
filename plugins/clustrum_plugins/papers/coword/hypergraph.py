"""Sets of terms, tested against the documents that hold all of them (their cover) or any of them (their hit)."""

import numpy as np
import polars as pl
from scipy import sparse

from clustrum import Findings, Graph
from clustrum.helpers import Integers
from clustrum_plugins.corpus import TermGraph
from clustrum_plugins.numerics import kernel

Lists = tuple[Integers, Integers]  # where each row starts, and the rows end to end


class Hypergraph:
    """An incidence matrix that can be read both ways. A set is an array of term numbers, each once."""

    def __init__(self, incidence: sparse.csr_array) -> None:
        held_by = incidence.T.tocsr()
        self.n_documents = int(np.count_nonzero(np.diff(incidence.indptr)))
        self.frequency = np.diff(held_by.indptr)
        self._terms_of = np.array(incidence.indptr, np.int32), np.array(incidence.indices, np.int32)
        self._documents_of = np.array(held_by.indptr, np.int32), np.array(held_by.indices, np.int32)
        self._tally = np.zeros(incidence.shape[1], np.int32)  # scratch for the kernels, which leave it zero

    def cover(self, members: Integers) -> tuple[int, Integers, Integers]:
        """Return how many documents hold the whole set, the other terms in those, and in how many each is."""
        return _cover(members, self._terms_of, self._documents_of, self._tally)

    def is_irredundant(self, members: Integers) -> bool:
        """Say whether each member has a document that holds no other member."""
        return _is_irredundant(members, self._terms_of, self._documents_of, self._tally)


def describe_hypergraph(graph: Graph) -> Findings:
    """Return the sizes and degrees of the hypergraph, with all the field's terms and with the graph's alone."""
    incidences = {"in the graph": graph.incidence}
    if len((graph := TermGraph.of(graph)).all_terms) > len(graph):
        incidences = {"all": graph.all_terms.incidence, **incidences}
    rows = []
    for which, incidence in incidences.items():
        lengths, frequency = np.diff(incidence.indptr), np.bincount(incidence.indices, minlength=incidence.shape[1])
        degrees = {"terms of a document": lengths[lengths > 0], "documents of a term": frequency}
        for what, values in degrees.items():
            spread = {"least": values.min(), "median": np.median(values), "mean": values.mean(), "most": values.max()}
            rows.append({"terms": which, "number_of": what, "among": len(values), **spread})
    by_document, by_term = rows[:2]
    note = (
        f"The hypergraph has {by_term['among']:,} terms in {by_document['among']:,} documents: "
        f"{by_document['mean']:.2f} terms a document, and {by_term['mean']:.2f} documents a term."
    )
    return Findings(
        metrics={"terms_per_document": float(by_document["mean"]), "documents_per_term": float(by_term["mean"])},
        tables={"hypergraph": pl.DataFrame(rows)},
        captions={"hypergraph": "Degrees in the hypergraph, in which a term stands for the set of its documents."},
        notes=[note],
    )


@kernel()
def _row(lists: Lists, row: int) -> Integers:
    return lists[1][lists[0][row] : lists[0][row + 1]]


@kernel()
def _count_members(terms: Integers, tally: Integers) -> int:
    """Members are marked by a tally of -1."""
    count = 0
    for term in terms:
        count += tally[term] < 0
    return count


@kernel()
def _cover(members: Integers, terms_of: Lists, documents_of: Lists, tally: Integers) -> tuple[int, Integers, Integers]:
    candidates = _row(documents_of, members[0])
    for member in members:
        tally[member] = -1
        if len(_row(documents_of, member)) < len(candidates):
            candidates = _row(documents_of, member)
    others = np.empty(len(tally), np.int32)
    support = n_others = 0
    for document in candidates:
        terms = _row(terms_of, document)
        if _count_members(terms, tally) == len(members):
            support += 1
            for term in terms:
                if tally[term] == 0:
                    others[n_others] = term
                    n_others += 1
                if tally[term] >= 0:
                    tally[term] += 1
    counts = np.empty(n_others, np.int32)
    for index in range(n_others):
        counts[index] = tally[others[index]]
        tally[others[index]] = 0
    for member in members:
        tally[member] = 0
    return support, others[:n_others], counts


@kernel()
def _is_irredundant(members: Integers, terms_of: Lists, documents_of: Lists, tally: Integers) -> bool:
    for member in members:
        tally[member] = -1
    needed = 0
    for member in members:
        for document in _row(documents_of, member):
            if _count_members(_row(terms_of, document), tally) == 1:
                needed += 1
                break
    for member in members:
        tally[member] = 0
    return needed == len(members)
