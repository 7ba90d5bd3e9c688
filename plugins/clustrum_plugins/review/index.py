"""The index: each person, source, place, keyword and cited work, with its spellings and its papers."""

from dataclasses import dataclass

import numpy as np

from clustrum import Analysis, Findings, Result, Undefined

MOST_NAMES = 8000  # of a kind
MOST_WORKS = 2000
CAPTION = (
    "The commonest authors, sources, places, keywords and cited works, with their other spellings and their papers."
)


@dataclass(frozen=True)
class Index(Analysis):
    """List the papers of each author, source, place, keyword and cited work. A page of themes links to them."""

    name = "index"
    needs = ("documents",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        import polars as pl

        from clustrum_plugins.corpus import Corpus
        from clustrum_plugins.review.fields import ACTORS, actors_of, lack_of_references

        corpus = Corpus(result.dataset)
        kinds = {kind: actors_of(corpus, kind) for kind in ACTORS}
        kinds["keywords"] = corpus.field_terms("keywords") if corpus.has("keywords") else None
        kinds["references"] = None if lack_of_references(corpus) else corpus.cited_works().terms
        parts = []
        for kind, terms in ((kind, terms) for kind, terms in kinds.items() if terms):
            kept = np.argsort(-terms.frequency, kind="stable")[: MOST_WORKS if kind == "references" else MOST_NAMES]
            held = terms.holdings().filter(pl.col("term").is_in(kept))
            held = held.select(name=terms.names.gather(held["term"]), papers=corpus.ids.gather(held["paper"]))
            merges = corpus.variants(kind).group_by(name="replace by").agg(variants=pl.col("label").sort())
            if kind == "references":  # "Roy 1993" does not say which work it is
                works = corpus.cited_works().table.drop_nulls("reference")
                merges = works.select(name="node", variants=pl.concat_list("reference"))
            part = held.group_by("name").agg("papers").join(merges, "name", "left")
            part = part.select(pl.lit(kind).alias("kind"), "name", pl.col("variants").fill_null([]), "papers")
            parts.append(part.sort(pl.col("papers").list.len(), "name", descending=[True, False]))
        if not parts:
            raise Undefined("the records have no authors, sources, addresses, keywords or references")
        return Findings(tables={"index": pl.concat(parts)}, captions={"index": CAPTION})

    def methods_text(self, run: Result) -> str:
        return ""
