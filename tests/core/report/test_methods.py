"""The methods paragraph is true and whole, and its BibTeX is real."""

import html
import inspect
import json
import re
from dataclasses import dataclass

import bibtexparser
import numpy as np
import pytest

import clustrum
from clustrum.plugin.registry import KINDS, registry
from clustrum.report import labels
from clustrum.report import methods as methods_module
from clustrum.report.bibtex import bibtex
from clustrum.report.methods import methods

TOPICS = (("maps", "atlases", "globes", "charts"), ("bees", "wasps", "ants", "moths"))
STRANGER = '''
from dataclasses import dataclass
import clustrum

@dataclass(frozen=True)
class Halves(clustrum.Clusterer):
    """Cut the nodes in two."""
    name = "halves"
    citation = clustrum.Citation(("Doe, Jo",), 2020, "Halving", "Some venue")
    share: float = 0.5
    def cluster(self, graph, rng):
        return clustrum.Clustering([int(node < self.share * len(graph)) for node in range(len(graph))])

@dataclass(frozen=True)
class Tally(clustrum.Analysis):
    """Count."""
    name = "tally"
    def by_default(self, graph):
        return True
    def analyse(self, result, rng):
        return clustrum.Findings({"tallied": 7})
    def methods_text(self, run):
        return f"We tallied {run.metrics['tallied']:.0f}."

@clustrum.hookimpl
def clustrum_clusterers():
    return [Halves]

@clustrum.hookimpl
def clustrum_analyses():
    return [Tally]
'''


def keywords(number):
    return [word for place, word in enumerate(TOPICS[number % 2]) if place != number // 2 % 4]


@pytest.fixture
def exports(tmp_path):
    """Papers 0 to 39 from Web of Science and 30 to 49 from Scopus: ten in both, and ten of each year from 2016."""
    wos, scopus = tmp_path / "savedrecs.txt", tmp_path / "scopus.csv"
    records = (
        f"PT J\nAU Author{n % 6}, A\nTI On {' and '.join(keywords(n))} {n}\nDE {'; '.join(keywords(n))}\n"
        f"PY {2016 + n // 10}\nDI 10.1000/{n}\nUT WOS:{n:015d}\nER\n"
        for n in range(40)
    )
    wos.write_text("FN Clarivate Analytics Web of Science\nVR 1.0\n" + "\n".join(records) + "\nEF\n")
    rows = (
        f"Ito K.,Paper {n},{2016 + n // 10},J,10.1000/{n},{'; '.join(keywords(n))},2-s2.0-{n}" for n in range(30, 50)
    )
    scopus.write_text("Authors,Title,Year,Source title,DOI,Author Keywords,EID\n" + "\n".join(rows) + "\n")
    return [wos, scopus]


@pytest.fixture(autouse=True)
def no_component_fails_to_describe_itself(caplog):
    yield
    assert [each.message for each in caplog.get_records("call") if "describe itself" in each.message] == []


def paragraph(data=None, **options):
    return methods(clustrum.run(data, **options)).paragraph


def on_page(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    return html.unescape(re.search(r'id="methods".*?<p[^>]*>(.*?)</p>', page, re.DOTALL)[1])


def test_the_page_accounts_for_every_record_and_says_what_the_bootstrap_found(call, exports, tmp_path):
    call(*exports, "dataset.years=2017-2020", "bootstrap=3", "tracking=none", "out=run")
    text = on_page(tmp_path / "run")
    for fact in (
        "We read 60 records: 40 exported from Web of Science and 20 exported from Scopus.",
        "We merged 10 duplicates",
        "published from 2017 to 2020, which excluded 10. The corpus held 40 documents.",
        "8 different keywords in 40 documents",
        "3 resamples",
        "Of the clusters, we found 2 stable, 0 doubtful and 0 unstable",
    ):
        assert fact in text
    assert not re.search(r"\w=\w|graph\.|try ", text)
    assert str(tmp_path) not in text


def test_a_run_of_the_first_release_is_described_without_its_data(tmp_path):
    clustrum.run(params={"dataset.documents": 100}, out=tmp_path / "run", report=False)
    stored = json.loads((file := tmp_path / "run" / "run.json").read_text())
    del stored["analysed"], stored["params"]["graph.largest_component"]
    params = {key: value for key, value in stored["params"].items() if not key.startswith("dataset")}
    stored["params"] = params | {"dataset": "records", "dataset.files": ["/gone/wos"], "dataset.years": "2018-2022"}
    stored["counts"] |= {"records_read": 4071, "files": 2, "duplicates": 1, "set_aside": 0, "documents": 1962}
    stored["format"] = 1
    stored["inputs"] = [  # as that release worded them: these never change
        "Read 4,071 records from 2 files (Web of Science tab-delimited text): a (1).txt 4,000, b.txt 71.",
        "Merged 1 duplicate, which leaves 4,070 documents.",
        "Kept the 1,962 documents of 2018-2022, and left out 2,108, 3 of them for having no year.",
        "1,707 of 1,962 documents have keywords: 4,823 distinct.",
        "The graph keeps the 249 that occur in 5 or more (graph.min_frequency=5).",
    ]
    file.write_text(json.dumps(stored))
    text = methods(clustrum.load(tmp_path / "run")).paragraph
    for fact in (
        "4,071 records exported from Web of Science",
        "excluded 2,108, 3 of them for having no year",
        "keywords in 1,707 documents",
        "the 249 keywords that occur in at least 5 documents",
    ):
        assert fact in text


def test_a_parameter_without_effect_is_left_out(exports):
    by_edges = paragraph(exports, clusterer="mcl", seed=7)
    assert "cosine" in by_edges
    assert not re.search("distance between|seed|prune", by_edges)
    clustrum.forget_inputs()  # a graph whose edges exist counts them, and so must define them
    by_distances = paragraph(exports, clusterer="fris_tax", params={"metrics": ["n_clusters"], "clusterer.k": 2})
    assert "Jaccard distance" in by_distances
    assert not re.search("cosine|up to 20|border", by_distances)
    assert "Jaccard distance of" in paragraph(exports, params={"metrics": ["silhouette"]})
    assert "seed 7" in paragraph(exports, seed=7)


def test_match_k_gives_the_value_that_was_found():
    result = clustrum.run(dataset="iris", match_k=7)
    text = methods(result).paragraph
    assert result.metrics["matched_resolution"] != 1
    assert f"resolution {result.metrics['matched_resolution']:g}," in text
    assert "tuned to aim at 7 clusters" in text


def test_tf_idf_is_named_only_where_it_is_used(exports):
    text = paragraph(exports, graph="attributes")
    assert "TF-IDF" in text
    assert not re.search("codes|Levenshtein", text)  # the records have no codes
    assert "TF-IDF" not in paragraph(exports, graph="attributes", params={"graph.text": 0})


def test_coupling_by_keywords_is_not_called_bibliographic(exports):
    assert "built by their shared keywords" in paragraph(exports, graph="coupling")
    assert "built by bibliographic coupling" in paragraph(graph="coupling", params={"dataset.documents": 60})


def test_points_and_edges_say_how_they_were_changed(tmp_path):
    assert re.search("variance 1.*Euclidean.*its 30 nearest", paragraph(dataset="wine"))
    assert "Euclidean" not in paragraph(np.abs(np.subtract.outer(*[np.arange(9.0)] * 2)), dataset="distances")
    (edges := tmp_path / "edges.csv").write_text("source,target,weight\na,b,1\nb,a,2\nb,c,1\nc,c,1\n")
    text = paragraph(edges, params={"graph.repeats": "sum"})
    assert re.search(
        r"4 edges from edges.csv, weighted by 'weight'.*\(1\) were merged, taking the sum.*Loops \(1\)", text
    )


def test_others_are_et_al_except_in_bibtex():
    work = clustrum.Citation(("Doe, Jo", "others"), 2020, "Halving", type="software")
    assert (work.in_text, str(work)) == ("Doe et al., 2020", "Doe, Jo; et al. (2020). Halving")
    assert "author = {Doe, Jo and others}" in bibtex([work])


@pytest.mark.parametrize(
    ("params", "said", "unsaid"),
    [
        ({}, "a variant of the Leiden algorithm", "python-igraph"),
        ({"clusterer.min_size": 3}, "for that one's total weight, unless it had no tie", "neighbour."),
        ({"graph": "text"}, "1 plus the natural logarithm of its frequency", "shortlisted"),
        ({"graph": "text", "graph.k": 3}, "the nearest 2 counting alike", "the nearest 3"),
        ({"graph": "citation", "clusterer": "average_linkage"}, "Jaccard distance of their neighbourhoods", "Leiden"),
        ({"analyses": ["small_world"]}, "approximations for a random graph", "compared with a random graph"),
        ({"clusterer": "entropy", "clusterer.max_sweeps": 1}, "stopped unfinished after 1 sweep", "Leiden"),
    ],
)
def test_a_departure_from_the_plain_method_is_stated(params, said, unsaid):
    text = paragraph(params={"dataset.documents": 200} | params)
    assert said in text
    assert unsaid not in text


def test_a_node_with_several_labels_is_not_said_to_be_left_out(tmp_path):
    (edges := tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\nc,d\nd,e\n")
    (labels := tmp_path / "labels.csv").write_text("node,label\na,x\nb,x\nc,x\nc,y\nd,y\ne,y\n")
    text = paragraph(edges, params={"dataset.labels": str(labels), "metrics": ["omega"]})
    assert "was measured by the Omega index; 4 nodes had exactly one label." in text


def test_each_citation_stands_at_its_own_score():
    found = methods(clustrum.run(dataset="iris", params={"metrics": ["purity", "conductance", "modularity", "ari"]}))
    assert "mean conductance and modularity (Newman and Girvan, 2004)." in found.paragraph
    assert "purity and the adjusted Rand index (Hubert and Arabie, 1985)." in found.paragraph
    assert [work.families[0] for work in found.citations] == ["Clustrum developers", "Hubert", "Newman", "Traag"]


@pytest.mark.parametrize("clusterer", clustrum.components("clusterer"), ids=lambda clusterer: clusterer.name)
def test_every_clusterer_is_cited_and_described_in_prose(clusterer):
    method = {"sklearn": "Birch", "cdlib": "walktrap"}.get(clusterer.name)
    params = {"dataset.documents": 80} | ({"clusterer.method": method} if method else {})
    if clusterer.name == "program":
        params |= {"clusterer.command": "cut -f 1 {edges}"}
    text = paragraph(clusterer=clusterer.name, params=params)
    assert clusterer.citation is None or clusterer.citation.in_text in text
    assert not re.search(r"\w[=_]\w|None", text)


@pytest.mark.parametrize(
    ("arguments", "facts"),
    [
        (["experiment=coword"], ["equivalence coefficient", "at least 2 documents", "0.001 or less", "Callon et al."]),
        (["experiment=subject_codes"], ["5 runs", "highest W-ratio", "ranked the settings by AMI"]),
        (["experiment=mst_knn"], ["MST-kNN algorithm (Inostroza-Ponta, 2008)"]),
        (["experiment=fris_tax", "study.population=3", "study.generations=1"], ["population 3", "50% of the labels"]),
        (["experiment=compare", "clusterer=leiden,mcl", "study.seeds=2"], ["4 runs", "granularity", "held-out gain"]),
        (["-m", "graph.min_frequency=2,3,5000"], ["min frequency (2, 3 and 5000)", "1 failed"]),
    ],
    ids=lambda value: value[0],
)
def test_recipes_and_sweeps_say_what_they_did(call, tmp_path, arguments, facts):
    failing = "-m" in arguments
    printed = call(
        *arguments, "dataset=demo", "dataset.documents=120", "tracking=none", "report=false", "out=o", fails=failing
    )
    if (tmp_path / "o" / "sweep.json").exists():
        sweep = clustrum.load_sweep(tmp_path / "o")
        text = methods(sweep.best or sweep.results[0], sweep).paragraph
    else:
        text = methods(clustrum.load(tmp_path / "o")).paragraph
    assert [fact for fact in facts if fact not in text] == [], text + printed
    assert not re.search(r"\w[=_]\w|None", text)


def test_a_strangers_plugin_is_described_like_ours_and_also_once_it_is_gone(call, tmp_path):
    (tmp_path / "mine.py").write_text(STRANGER)
    call("--plugin", "mine.py", "dataset=iris", "clusterer=halves", "clusterer.share=0.3", "tracking=none", "out=run")
    text = on_page(tmp_path / "run")
    assert "clustered with the halves method (Doe, 2020; share 0.3)" in text
    assert "We tallied 7." in text
    registry.cache_clear()
    text = methods(clustrum.load(tmp_path / "run")).paragraph
    assert "clustered with the halves method (share 0.3)" in text
    assert "the tally analysis" in text


def test_a_builder_given_in_python_describes_itself():
    @dataclass(frozen=True)
    class Towns(clustrum.GraphBuilder):
        name, reads = "towns", ("vectors",)

        def build(self, dataset):
            return clustrum.create("graph", "neighbours").build(dataset)

        def methods_text(self, run):
            return "Towns were joined by roads."

    assert "Towns were joined by roads." in paragraph(dataset="iris", graph=Towns())


def test_the_core_knows_no_plugin_by_name():
    source = inspect.getsource(methods_module) + inspect.getsource(labels)
    names = {each.name for kind in ("graph", "clusterer", "analysis", "study") for each in clustrum.components(kind)}
    assert [name for name in names if f'"{name}"' in source] == []
    assert labels.node_noun({"graph": "cooccurrence", "graph.field": "authors"}) == "authors"
    assert labels.node_noun({"graph": "not_installed"}) == "nodes"


def test_every_work_has_the_fields_that_its_bibtex_type_requires():
    required = {"article": {"journal", "volume", "pages"}, "inproceedings": {"booktitle"}, "phdthesis": {"school"}}
    required |= {"software": {"version"}, "misc": {"howpublished"}}
    works = [each.citation for kind in KINDS for each in clustrum.components(kind) if each.citation]
    works = list(dict.fromkeys([*works, *methods(clustrum.run(dataset="iris")).citations]))
    library = bibtexparser.parse_string(bibtex(works))
    assert len(library.entries) == len(works)
    assert {entry.entry_type for entry in library.entries} == set(required)
    for entry in library.entries:
        assert {"author", "title", "year", *required[entry.entry_type]} <= set(entry.fields_dict), entry.key
    mcl = library.entries_dict["vandongen2008"]
    assert [mcl[name] for name in ("volume", "number", "pages")] == ["30", "1", "121--141"]


def test_a_citation_with_only_a_venue_gets_a_key_of_its_own_and_is_escaped():
    works = [clustrum.Citation(("Ünal, A.", "B, C."), 2020, title, "R&D") for title in ("50% {of", "Two")]
    library = bibtexparser.parse_string(bibtex(works))
    assert not library.failed_blocks
    assert [entry.key for entry in library.entries] == ["unal2020", "unal2020-2"]
    assert library.entries[0]["howpublished"] == r"R\&D"
