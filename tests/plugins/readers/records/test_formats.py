"""Each format gives the same fields, however the file was saved."""

import codecs
import gzip
import io
import json

import pandas as pd
import polars as pl
import pytest

import clustrum
from clustrum import UserError
from clustrum_plugins.corpus.identity.works import find_works

RECORDS = [
    (
        "Graphs of words, and words of graphs",
        ["Alpha, A.", "Béta, B."],
        2019,
        "Journal of Examples",
        ["graph theory", "café culture", "text mining"],
        "We link words.",
        "10.9999/ex.1",
    ),
    ('"Quoted" titles', ["Alpha, A."], 2020, "Journal of Examples", ["Graph Theory", "R&D"], None, "10.9999/ex.2"),
    ("A note with no keywords", None, 2021, "Example Letters", None, None, None),
]
SAVED = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "mac": lambda text: text.replace("\n", "\r"),
    "converted twice": lambda text: text.replace("\n", "\r\r\n"),
    "stray cr": lambda text: text.replace("link ", "link\r"),
    "no last line end": lambda text: text.rstrip("\n"),
    "blank lines": lambda text: f"\n\n{text}\n  \n",
}


def common_fields(dataset):
    rows = dataset.documents.sort("year").select("title", "authors", "year", "venue", "keywords", "abstract", "doi")
    return [tuple(value or None for value in row) for row in rows.rows()]


def column(dataset, name):
    return dataset.documents[name].to_list()


def test_every_format_gives_the_same_records(read, sample):
    dataset = read(sample)
    assert common_fields(dataset) == RECORDS
    assert dataset.counts["records_read"] == 3
    assert dataset.notes[0].startswith(f"Read 3 records from {sample.name} (")
    assert not dataset.warnings


def test_the_way_of_saving_changes_nothing(read, sample):
    for name, save in SAVED.items():
        dataset = read(save(sample.read_text("utf-8")))
        assert (common_fields(dataset), dataset.warnings) == (RECORDS, ()), name


@pytest.mark.parametrize("name", ["wos.txt", "wos_tab.txt", "library.ris", "pubmed.nbib", "scopus.csv", "table.jsonl"])
def test_exports_joined_end_to_end(read, samples, name):
    text = "\ufeff" * (name != "table.jsonl") + samples[name].read_text("utf-8")
    dataset = read(text + text.replace("2019", "2009").replace("ex.1", "ex.9"))
    assert dataset.counts["records_read"] == 6
    assert not dataset.warnings


def test_workbooks_parquet_and_frames(read, samples):
    frame = pl.read_csv(samples["table.csv"])
    workbook, parquet = io.BytesIO(), io.BytesIO()
    frame.write_excel(workbook, position="B3")
    listed = frame.with_columns(pl.col("keywords", "authors").str.split("; "))
    listed.write_parquet(parquet)
    for dataset in (read(workbook.getvalue()), read(parquet.getvalue())):
        assert common_fields(dataset) == RECORDS
        assert column(dataset, "id") == ["1", "2", "3"]
    loader = clustrum.create("dataset", "records")
    for data in (
        frame,
        listed,
        listed.lazy(),
        listed.to_pandas(),
        pd.read_csv(samples["scopus.csv"]),
        listed.to_dicts(),
    ):
        assert common_fields(loader.convert(data)) == RECORDS


def test_a_frame_keeps_its_order_for_the_labels_given_with_it():
    frame = pd.DataFrame({"id": ["z", "a", 7], "Tags": [["x", "y"], "x", None]})
    dataset = clustrum.create("dataset", "records").convert(frame)
    assert dataset.documents.select("id", "keywords").rows() == [("z", ["x", "y"]), ("a", ["x"]), ("7", None)]


def test_openalex_as_a_list_or_lines(read, samples):
    works = json.loads(samples["openalex.json"].read_text("utf-8"))["results"]
    assert common_fields(read(json.dumps(works, indent=2))) == RECORDS
    assert common_fields(read("\n".join(map(json.dumps, works)))) == RECORDS


def test_fields_that_only_some_formats_have(read, samples):
    assert column(read(samples["wos.txt"]), "index_terms")[0] == ["NETWORKS", "SCIENCE"]
    assert column(read(samples["pubmed.nbib"]), "index_terms")[0] == ["Language", "Models, Theoretical"]
    assert column(read(samples["scopus.csv"]), "citations") == [12, None, None]
    assert len(column(read(samples["library.ris"]), "references")[0]) == 2
    bibtex = read(samples["library.bib"])
    assert bibtex.documents.drop_nulls("codes").select("codes", "primary_class").rows() == [
        (["05C82", "68T50", "08.30"], "05")
    ]
    assert any("1 word among the MSC codes, such as THESIS" in note for note in bibtex.notes)


def test_bibtex_keywords_go_where_their_source_means_them(read):
    dataset = read(
        "@article{a, author_keywords={Mine; Yours, too}, keywords={Indexed}, source={Scopus}}\n"
        "@article{b, keywords={Indexed; Only}, source={Scopus}}\n"
        "@article{c, Keywords = {18M70,14A30}}\n"
        "@article{d, Keywords = {{Models, theoretical}}, Unique-ID = {{WOS:000000000000001}}}\n"
    )
    assert column(dataset, "keywords") == [["Mine", "Yours, too"], None, None, ["Models, theoretical"]]
    assert column(dataset, "index_terms") == [["Indexed"], ["Indexed", "Only"], None, None]
    assert column(dataset, "codes") == [None, None, ["18M70", "14A30"], None]


@pytest.mark.parametrize(
    ("tex", "names"),
    [
        (r"Erd\H{o}s, P. and Mart\'{\i}n, \O. and Wei\ss, \v Z.", ["Erdős, P.", "Martín, Ø.", "Weiß, Ž."]),
        (r"{Nuts and Bolts Ltd} and Pawe\l\ Z.~Omega", ["Nuts and Bolts Ltd", "Paweł Z. Omega"]),
        ("Alpha, A. AND\n Beta, B.", ["Alpha, A.", "Beta, B."]),
    ],
)
def test_bibtex_authors(read, tex, names):
    assert column(read(f"@book{{k, author = {{{tex}}}}}"), "authors") == [names]


@pytest.mark.parametrize("fault", ["abstract = {an open { brace},", "abstract = {a stray } brace},", "year = {2020}"])
def test_a_malformed_bibtex_entry_is_read_and_named(read, fault):
    dataset = read(f"@book{{a,\n title = {{A}},\n {fault}\n keywords = {{x; y}}\n}}\n@book{{b, keywords = {{z}}}}\n")
    assert column(dataset, "keywords") == [["x", "y"], ["z"]]
    assert ("line 1: braces" in " ".join(dataset.warnings)) == ("brace" in fault)


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Alpha A.M., Beta T.-N., Gamma B.", ["Alpha A.M.", "Beta T.-N.", "Gamma B."]),
        ("Alpha A., de Beta T.", ["Alpha A.", "de Beta T."]),
        ("Alpha, A.M., Beta Jr., T., Gamma, Yu.B., II", ["Alpha, A.M.", "Beta Jr., T.", "Gamma, Yu.B., II"]),
        ("Alpha A.; Beta T.", ["Alpha A.", "Beta T."]),
        ("Alpha, Ann (123); Beta, Tom (456)", ["Alpha, Ann", "Beta, Tom"]),
        ("Ann Alpha, Tom Beta and Bo Gamma", ["Ann Alpha", "Tom Beta", "Bo Gamma"]),
        ("Alpha, Ann and van Beta, Tom J", ["Alpha, Ann", "van Beta, Tom J"]),
        ("Alpha AM, Beta T, Gamma B.", ["Alpha AM", "Beta T", "Gamma B"]),
    ],
)
def test_authors_of_every_vintage(read, cell, names):
    assert column(read(f'Authors,Title,EID\n"{cell}",T,2-s2.0-1\n'), "authors") == [names]


@pytest.mark.parametrize("cell", ["a b; c", "a b|c", "a b, c", "a b\nc", "['a b', 'c']", " a b ;; c; None;"])
def test_a_table_shows_its_own_separator(read, cell):
    assert column(read(f'id,keywords\n007,"{cell}"\nNA,N/A\n'), "keywords") == [["a b", "c"], None]


def test_codes_of_any_scheme_are_only_split(read):
    assert column(read("id,codes\n1,G06F 17/30;H04L 9/00\n"), "codes") == [["G06F 17/30", "H04L 9/00"]]
    assert column(read("id,msc\n1,60H15 (35R60 28Dxx)\n"), "codes") == [["60H15", "35R60", "28Dxx"]]


def test_columns_and_separator_can_be_named(read, samples):
    table = "Export of 2024\n\nPaper;Themes;Issued\np2;a/b;2001-05-01\np1;b/c, d;forthcoming\n"
    dataset = read(table, columns={"keywords": "themes", "year": "Issued"}, separator="/")
    assert dataset.documents.select("id", "keywords", "year").rows() == [
        ("p1", ["b", "c, d"], None),
        ("p2", ["a", "b"], 2001),
    ]
    assert column(read(samples["wos.txt"], columns={"keywords": "ID"}), "keywords")[0] == ["NETWORKS", "SCIENCE"]
    with pytest.raises(UserError, match=r"dataset.columns.keywords: 'Theme'.*Themes"):
        read(table, columns={"keywords": "Theme"})


def test_one_reference_spelt_in_several_ways():
    spellings = {
        "Gamma G, 1999, J EXAMPLES, V3, P14, DOI 10.9999/old.1": 0,
        "GAMMA G., 1999, JOURNAL OF EXAMPLES, V3, P14": 0,
        "Gamma GH, 2000, J EXAMPLES, DOI [10.9999/OLD.1, 10.9999/other]": 0,
        "Gamma, G., Old work (1999) J. Examples, 3 (1), pp. 14-20": 0,
        "Gamma G., Old work, J. Examples, 3, 1, pp. 14-20, (1999)": 0,
        "Gamma G, 1999, J EXAMPLES, V3, P15": 5,
        "Delta D, 2005, A BOOK": 6,
        "Delta D., 2005, A book": 6,
        "Delta D, 2005, ANOTHER BOOK": 8,
        "12345": 9,
        "1234": 10,
        "[Anonymous], 2001": None,
    }
    names = pl.Series(list(spellings))
    works, _ = find_works(names, pl.int_range(len(names), 0, -1, eager=True).to_numpy(), pl.DataFrame({"id": ["a"]}))
    assert [None if work is None else works.index_of(work) for work in works] == list(spellings.values())


def test_recent_scopus_references_part_their_authors_with_semicolons(read):
    cell = "Alpha A.; Beta B., One, J Ex, 5, pp. 1-2, (2023); Gamma G., Two, (2020)"
    references = column(read(f'Title,References,EID\nT,"{cell}",2-s2.0-1\n'), "references")
    assert references == [["Alpha A., Beta B., One, J Ex, 5, pp. 1-2, (2023)", "Gamma G., Two, (2020)"]]


def test_a_lone_name_is_not_split_where_the_format_lists_names_apart(read):
    ris = "TY  - JOUR\nAU  - van Beta, Tom J\nER  - \nTY  - RPRT\nAU  - Nuts and Bolts Ltd\nER  - \n"
    assert sorted(column(read(ris), "authors")) == [["Nuts and Bolts Ltd"], ["van Beta, Tom J"]]


def test_a_stray_semicolon_among_authors_parted_by_commas(read):
    rows = "".join(f'{i},"Alpha A., Beta B."\n' for i in range(5))
    assert column(read(f"id,authors\n{rows}9,The Group; Part 2\n"), "authors")[0] == ["Alpha A.", "Beta B."]


def test_dimensions_references_are_known_by_their_numbers(read):
    cell = "[Alpha, A.; Beta, B.]|[ur.1; ur.2]|J Ex|2001|3|1|1-9|10.9999/a|pub.11|5;[Gamma, G.]|[]|J|1999|||||pub.12|0"
    table = f'Publication ID,PubYear,Cited references\npub.1,2020,"{cell}"\n'
    assert column(read(table), "references") == [["pub.11", "pub.12"]]


def test_a_column_of_udc_codes(read):
    assert column(read("id,UDC\n1,519.237.8; 004.93\n"), "codes") == [["519.237.8", "004.93"]]
