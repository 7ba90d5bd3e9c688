"""Small generated files under the names that the manual's examples use, in the formats of the real ones."""

import gzip

import networkx as nx
import numpy as np
import polars as pl
from scipy.spatial.distance import cdist

import clustrum


def write_stand_ins(folder):
    papers = clustrum.load_dataset(clustrum.create("dataset", "demo", documents=240)).documents.to_dicts()
    (folder / "savedrecs.txt").write_text(web_of_science(papers[:80]), encoding="utf-8")
    (folder / "wos_ble").mkdir()
    (folder / "wos_ble" / "wos_1.txt").write_text(web_of_science(papers), encoding="utf-8")
    (folder / "mathscinet_spdes.bib.gz").write_bytes(gzip.compress("".join(map(mathscinet, papers)).encode()))
    codes = sorted({code for paper in papers for code in paper["codes"]})
    names = pl.DataFrame({"code": codes, "text": [f"Subject {code}" for code in codes]})
    names.write_csv(folder / "MSC_2020.csv", separator="\t")

    teams = nx.Graph(nx.planted_partition_graph(4, 10, 0.7, 0.05, seed=0).edges)
    nx.set_node_attributes(teams, {team: team // 10 for team in teams}, "value")
    nx.write_gml(nx.relabel_nodes(teams, "Team{}".format), folder / "football.gml")

    groups = np.arange(60) % 3
    points = 10 * np.eye(3)[groups, :2] + np.random.default_rng(0).normal(size=(60, 2))
    np.savetxt(folder / "sipu_r15.data.gz", points)
    np.savetxt(folder / "sipu_r15.labels0.gz", groups + 1, fmt="%d")
    languages = [f"Language{number}" for number in range(len(points))]
    distances = pl.DataFrame(cdist(points, points), schema=languages)
    distances.insert_column(0, pl.Series("id", languages)).write_csv(folder / "dslanguages.csv")


def web_of_science(papers):
    def record(number, paper):
        authors = "\n   ".join(paper["authors"])
        return (
            f"PT J\nAU {authors}\nTI {paper['title']}\nDE {'; '.join(paper['keywords'])}\n"
            f"PY {2015 + number % 10}\nUT WOS:{number:015d}\nER\n\n"
        )

    return f"FN Clarivate Analytics Web of Science\nVR 1.0\n{''.join(map(record, range(len(papers)), papers))}EF\n"


def mathscinet(paper):
    primary, *secondary = paper["codes"] or ["00A05"]
    classes = primary + (f" ({' '.join(secondary)})" if secondary else "")
    return f"@article{{{paper['id']},\n  TITLE = {{{paper['title']}}},\n  MRCLASS = {{{classes}}},\n}}\n"
