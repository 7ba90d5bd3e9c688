"""The built-in corpus, which needs no file."""

from dataclasses import dataclass

from clustrum import Dataset, Result, parameter
from clustrum_plugins.readers.records.screening_parameters import Screened


@dataclass(frozen=True)
class Demo(Screened):
    """A synthetic corpus with eight planted topics, for trying things out.

    Nothing in it is real. Each document has a topic, from which it draws most of its keywords, codes, authors and
    references, with Zipf-like frequencies. Two topics are close, and a quarter of the keywords are shared, so no
    method recovers them all. The topics are the reference labels of both documents and terms.
    """

    name = "demo"
    is_default = True
    holds = "documents"
    default_graph = "cooccurrence"

    documents: int = parameter(1500, minimum=1, maximum=1_000_000, help="How many documents to make.")
    mixing: float = parameter(0.2, minimum=0, maximum=1, help="The share of terms drawn from a second topic.")
    seed: int = parameter(0, minimum=0, help="Another seed gives another corpus.")
    labels: str | None = parameter(None, file=True, help="Other reference labels than the topics: a column or a file.")

    def load(self) -> Dataset:
        from clustrum_plugins.readers.records.synthetic import demo_dataset

        return demo_dataset(self.documents, self.mixing, self.seed, self.labels, self.filters)

    def methods_text(self, run: Result) -> str:
        from clustrum_plugins.readers.records.methods_text import describe_screening

        return (
            f"We generated {self.documents:,} synthetic documents with eight planted topics (mixing {self.mixing:g}, "
            f"random seed {self.seed}){'' if self.labels else ', which served as reference labels'}. "
            f"{describe_screening(run, self.filters)}"
        )
