"""However a file holds a document's keywords, they are the same lists."""

import pytest

import clustrum
from clustrum import UserError

KEYWORDS = [["maps", "graphs", "texts"], ["maps", "words"]]


def ris(joint):
    return "".join(f"TY  - JOUR\nTI  - P{i}\nKW  - {joint.join(row)}\nER  - \n" for i, row in enumerate(KEYWORDS))


def table(joint, header="title,keywords"):
    return header + "\n" + "".join(f"P{i},{joint.join(row)}\n" for i, row in enumerate(KEYWORDS))


def long(header, row):
    return header + "\n" + "".join(row.format(i, word) + "\n" for i, words in enumerate(KEYWORDS) for word in words)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *((ris(joint), {}) for joint in (", ", "; ", "\uff1b", "\uff0c", "\nKW  - ")),
        (ris(", "), {"separator": ","}),
        (ris(" / "), {"separator": "/"}),
        ("@book{a,keywords={maps/graphs/texts}}\n@book{b,keywords={maps/words}}\n", {"separator": "/"}),
        *((table(joint), {}) for joint in ("\uff1b", "\uff0c", "\u3001", "\u061b ")),
        (table(",", "Title,Keywords,Keywords,Keywords"), {}),
        (table(",", "Title,Keyword 1,Keyword 2,Keyword 3"), {}),
        (table(",", "Title,tag1,tag2,tag3"), {}),
        ("Keyword 1,Keyword 2,Keyword 3\nmaps,graphs,texts\nmaps,,words\n", {}),
        (table(",", "Title,Theme 1,Theme 2,Theme 3"), {"columns": {"keywords": "Theme"}}),
        ("Title,Main,Others\nP0,maps,graphs; texts\nP1,maps,words\n", {"columns": {"keywords": ["Main", "Others"]}}),
        (long("title,keyword", "P{},{}"), {}),
        (long("doi,keyword,year", "10.1000/{},{},2020"), {}),
        (long("Paper,keyword", "P{},{}"), {"columns": {"id": "Paper"}}),
    ],
)
def test_every_layout_gives_the_same_keywords(read, text, values):
    dataset = read(text, **values)
    assert sorted(dataset.documents["keywords"].to_list()) == KEYWORDS
    assert not dataset.warnings


@pytest.mark.parametrize(
    "text",
    [
        "TY  - JOUR\nKW  - Aging, Premature\nKW  - mice\nER  - \n",
        'Title,Keyword 1,Keyword 2\nP0,"Aging, Premature",mice\nP1,rats,mice\n',
        'id,keyword\nP0,"Aging, Premature"\nP0,mice\nP1,mice\n',
        'title,keyword\nP0,"Aging, Premature"\nP0,mice\nP1,mice\n',
        'Title,Keywords\nP0,"Aging, Premature\uff1bmice"\n',
    ],
)
def test_a_comma_within_a_keyword_stays(read, text):
    assert read(text).documents["keywords"][0].to_list() == ["Aging, Premature", "mice"]


def test_authors_in_columns_or_with_chinese_commas(read):
    wide = read('Title,Author 1,Author 2\nP0,"Ito, Kim","Roe, J."\n')
    assert wide.documents["authors"].to_list() == [["Ito, Kim", "Roe, J."]]
    assert "authors joins 2 columns" in wide.notes[1]
    assert read("Title,Authors\nP0,王伟\uff0c李娜\n").documents["authors"].to_list() == [["王伟", "李娜"]]


def test_papers_that_only_share_a_title_stay_apart(read):
    assert len(read("title,keyword\nEditorial,a\nEditorial,b\nP1,a\nP2,b\nP3,c\n")) == 5
    assert len(read("title,year,keyword\nEditorial,2001,a\nEditorial,2002,b\n")) == 2
    assert len(read("title,keywords,code\nEditorial,a;b,1\nEditorial,c;d,2\n")) == 2


def test_a_list_of_lists_is_refused_with_two_mends_that_work():
    data = [["a", "b"], ["b", "c"]]
    with pytest.raises(UserError, match="could be documents or edges"):
        clustrum.run([*data, ["a", "b", "c", "d"]])
    assert len(clustrum.run([{"keywords": list(terms)} for terms in data]).graph) == 3
    assert len(clustrum.run(data, dataset="edges").graph) == 3


def test_settings_that_cannot_apply_are_named(read):
    assert "dataset.separator was not used" in read("PT J\nTI P0\nDE a; b\nER\n", separator=",").warnings[0]
    with pytest.raises(UserError, match="year takes one column"):
        read("title,keywords,a,b\nP0,x;y,2001,2002\n", columns={"year": ["a", "b"]})
