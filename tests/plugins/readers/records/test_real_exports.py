"""Real exports, against counts made with other readers."""

import polars as pl
import pytest

import clustrum

# The records read, the duplicates among them, the documents that have the field, and its distinct values.
# Counts by other readers keep duplicates, so each comment gives theirs where it differs, and any further reason.
FACTS = [
    ("wos_ble", "keywords", 4071, 1, 3470, 8774),  # 3,471 and 8,777; see the test of this corpus below
    ("wos_plain/bibliometrix_sample.txt", "keywords", 8, 0, 8, 34),
    ("wos_plain/metaknowledge_savedrecs.txt", "index_terms", 32, 0, 10, 41),
    ("wos_plain/wosfile.txt", "keywords", 50, 0, 24, 130),
    ("wos_tab/wosfile_utf8.txt", "keywords", 50, 0, 24, 130),
    ("wos_tab/wosfile_utf16.txt", "keywords", 50, 0, 24, 130),
    ("wos_bibtex/pybibx_wos.bib.gz", "keywords", 236, 0, 221, 644),
    ("scopus_csv/bibliometrix_sample.csv", "keywords", 8, 0, 8, 31),
    ("scopus_csv/new_asreview.csv", "keywords", 10, 0, 3, 17),
    ("scopus_csv/old_scientopy_2017.csv.gz", "keywords", 921, 2, 775, 2008),  # 777
    ("scopus_bibtex/old_pybibx.bib.gz", "keywords", 263, 1, 228, 686),  # 229
    ("scopus_bibtex/old_pybibx.bib.gz", "index_terms", 263, 1, 176, 1380),  # 177
    ("ris/asreview_cochrane_endnote.ris", "keywords", 3, 0, 2, 62),
    ("ris/asreview_embase.ris", "keywords", 10, 0, 9, 78),
    ("ris/asreview_endnote.ris", "keywords", 10, 0, 9, 78),
    ("ris/asreview_mendeley.ris", "keywords", 10, 0, 9, 78),
    ("ris/asreview_zotero.ris", "keywords", 10, 0, 9, 78),
    ("ris/asreview_openalex.ris", "keywords", 9, 0, 9, 21),
    ("ris/asreview_psychInfo_ovid.ris", "keywords", 10, 0, 10, 66),  # 67: one occurs with and without a star
    ("ris/asreview_scopus.ris", "keywords", 10, 0, 10, 107),
    ("ris/asreview_webofscience.ris", "keywords", 10, 0, 8, 63),
    ("ris/scopus_wostools.ris.gz", "keywords", 836, 2, 501, 1219),  # 502 and 1,218: one KW line holds a semicolon
    ("pubmed/metaknowledge.medline", "keywords", 175, 0, 120, 603),
    ("openalex/api_page_muro.json.gz", "keywords", 65, 2, 62, 176),  # 64 and 177: one is only a duplicate's
    ("openalex/asreview.csv", "keywords", 9, 0, 9, 21),
    ("lens/bibliometrix_sample.csv", "keywords", 8, 0, 8, 48),
    ("lens/lis_topology.csv.gz", "keywords", 1000, 0, 163, 869),
    ("lens/lis_topology.csv.gz", "index_terms", 1000, 0, 982, 1549),
    ("labelled/aaai14.csv", "keywords", 398, 0, 398, 1277),
    ("labelled/ieee_vis_2006_2015.csv.gz", "keywords", 1089, 0, 1089, 2894),
    ("msc/mathscinet_spdes.bib.gz", "codes", 7870, 11, 7501, 2143),  # 7,228 and 1,996 without the codes before 1970
    ("msc/planetmath.jsonl.gz", "keywords", 8087, 17, 1291, 2092),  # 1,292
    ("msc/planetmath.jsonl.gz", "codes", 8087, 17, 7968, 1610),  # 7,980 and 1,609 without one malformed code
    ("msc/zbmath_muro.bib", "codes", 47, 0, 45, 69),
    ("msc/zbmath_oai_200.jsonl", "codes", 200, 0, 200, 339),
    ("msc/zbmath_oai_200.jsonl", "keywords", 200, 0, 184, 798),
    ("msc/zbmath_rest_muro.json", "codes", 49, 0, 48, 72),
]
SAME_RECORDS = [
    ["wos_plain/wosfile.txt", "wos_tab/wosfile_utf8.txt", "wos_tab/wosfile_utf16.txt"],
    [f"ris/asreview_{tool}.ris" for tool in ("endnote", "zotero", "mendeley", "embase")],
]


def distinct(lists):
    return {" ".join(term.casefold().split()) for term in lists.explode().drop_nulls()}


@pytest.mark.parametrize(("name", "field", "records", "duplicates", "holders", "values"), FACTS)
def test_counts(read, data, as_written, name, field, records, duplicates, holders, values):
    dataset = read(data / name, merge="identifiers")
    lists = dataset.documents[field]
    assert (dataset.counts["records_read"], len(dataset)) == (records, records - duplicates)
    assert ((lists.list.len() > 0).sum(), len(distinct(lists))) == (holders, values)
    assert sum("front matter" not in each for each in dataset.warnings) == ("medline" in name)  # which is cut off


def test_the_keywords_of_a_large_export_against_a_plain_split(read, data, as_written):
    files = sorted((data / "wos_ble").iterdir())
    cells = pl.concat(pl.read_csv(file, separator="\t", quote_char=None, infer_schema=False)["DE"] for file in files)
    plain, ours = distinct(cells.str.split(";")) - {""}, distinct(read(*files).documents["keywords"])
    assert len(plain) == 8777
    # A plain split cuts two keywords at the semicolon of &#8217;. One more is itself cut short, in a duplicate.
    halves = {"maslow&#8217", "s hierarchy of needs", "spearman&#8217", "s foot-rule"}
    assert plain - ours == halves | {"signal-to-noise"}
    assert len(ours - plain) == 2


@pytest.mark.parametrize("names", SAME_RECORDS)
def test_the_same_records_give_the_same_keyword_graph(read, data, names):
    builder = clustrum.create("graph", "cooccurrence", min_frequency=1, min_count=1)
    first, *others = (clustrum.build_graph(builder, read(data / name)) for name in names)
    for graph in others:
        assert graph.nodes.equals(first.nodes)
        assert (graph.weights != first.weights).nnz == 0
    assert len(read(*(data / name for name in names))) == len(read(data / names[0]))
