"""The command's arguments."""

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass

from clustrum import Command, UserError
from clustrum.helpers import from_home


@dataclass(frozen=True)
class Fetch(Command):
    """Download the works that match a search from OpenAlex.

    It searches titles and abstracts. A key, which raises the daily allowance, is read from OPENALEX_API_KEY.
    If it stops early, the same command goes on from there.
    """

    name = "fetch"
    usage = "QUERY --out FILE"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("query", nargs="*", metavar="QUERY", help="""words, all of which must occur; '"a phrase" OR (b NOT c)'""")
        add("--out", required=True, metavar="FILE", help="a new file, such as works.jsonl.gz")
        add("--years", help="such as 2015-2026, 2020- or 2024")
        add("--filter", action="append", default=[], help="OpenAlex's own, such as type:article,language:en")
        add("--dois", metavar="FILE", help="fetch the works whose DOIs stand anywhere in this text file")
        add("--full-text", action="store_true", help="search the full texts too")
        add("--exact", action="store_true", help="match words as typed, not by their stems; needed for wildcards")
        add("--references", type=int, default=3000, metavar="N", help="the most cited references to name (3000)")
        add("--yes", "-y", action="store_true", help="start a large download without asking")
        add("--url", default="https://api.openalex.org", help="another server with the same interface")

    def run(self, options: Namespace) -> None:
        from clustrum_plugins.fetch.download import download
        from clustrum_plugins.fetch.search import Search, query_of
        from clustrum_plugins.fetch.service import Service

        out = from_home(options.out)
        if not out.name.endswith((".jsonl", ".jsonl.gz")):
            raise UserError(f"--out names a file of JSON lines, such as {out.name.partition('.')[0]}.jsonl.gz.")
        text = query_of(options.query)
        search = Search.of(text, options.years, options.filter, options.dois, options.full_text, options.exact)
        download(search, Service(options.url), out, max(options.references, 0), ask=not options.yes)
