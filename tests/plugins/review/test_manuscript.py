"""The draft, as Word's own format has it and as LibreOffice lays it out."""

import re
import subprocess
import zipfile
from xml.etree import ElementTree

import docx
import matplotlib.image
import polars as pl
import pytest
from PIL import Image

import clustrum
from tests import texts

pytestmark = pytest.mark.slow

QUICK = {"consensus": 3, "analysis.themes.resamples": 2, "study.resamples": 2}
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
NAME = "Ours <b> & {0} \x07"


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    folder = tmp_path_factory.mktemp("draft")
    ids = clustrum.load_dataset(clustrum.create("dataset", "demo", documents=400)).names
    (folder / "secret_list.txt").write_text("\n".join(ids[:5]))
    (folder / "secret_groups.csv").write_text(f"group,field,value\n{NAME},type,Article\nNobody,words,zzz\n")
    params = {"dataset.documents": 400, "dataset.exclude_ids": str(folder / "secret_list.txt")}
    params |= {"study.networks": ["keywords", "cocitation", "citation"], "groups": str(folder / "secret_groups.csv")}
    return clustrum.sweep(experiment="review", params=QUICK | params, out=folder / "out")


def body(review):
    with zipfile.ZipFile(review.folder / "manuscript.docx") as file:
        return ElementTree.fromstring(file.read("word/document.xml"))


def text_of(element):
    return "".join(each.text or "" for each in element.iter(f"{W}t"))


def test_every_exhibit_has_a_numbered_caption_and_is_referred_to(review):
    root, document = body(review), docx.Document(review.folder / "manuscript.docx")
    runs = list(root.iter(f"{W}r"))
    codes = ((place, run.findtext(f"{W}instrText")) for place, run in enumerate(runs))
    fields = [(code.split(), text_of(runs[place + 2])) for place, code in codes if code]
    for kind, count in (("Figure", len(document.inline_shapes)), ("Table", len(document.tables))):
        assert count >= 6
        assert [text for words, text in fields if words[:2] == ["SEQ", kind]] == [str(n + 1) for n in range(count)]
    marks = {each.get(f"{W}name") for each in root.iter(f"{W}bookmarkStart")}
    assert {words[1] for words, _ in fields if words[0] == "REF"} == marks
    headings = [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert headings[:2] + headings[-1:] == ["Methods", "Results", "References"]


def test_figures_have_print_resolution_and_tables_the_review_s_numbers(review):
    document = docx.Document(review.folder / "manuscript.docx")
    with zipfile.ZipFile(review.folder / "manuscript.docx") as file:
        widths = [Image.open(file.open(name)).width for name in file.namelist() if name.endswith(".png")]
    assert min(widths) / max(shape.width.inches for shape in document.inline_shapes) >= 299
    rows = [[cell.text for cell in row.cells[:3]] for row in document.tables[0].rows[1:]]
    expected = review.tables["sources"].head(10).select("name", "papers", "citations").rows()
    assert rows == [[name, f"{papers:,}", f"{cited:,}"] for name, papers, cited in expected]


def test_it_cites_what_it_lists_and_names_no_file_of_the_user_s(review):
    text = "\n".join(map(text_of, body(review).iter(f"{W}p")))
    prose, _, references = text.rpartition("References\n")
    listed = {
        (line.split(",")[0].split(" (")[0], re.search(r"\((\d{4})\)", line)[1]) for line in references.splitlines()
    }
    methods = prose.partition("\nResults\n")[0] + prose.rpartition("\nSoftware\n")[2]
    assert set(re.findall(r"\(([A-Z][\w ]+?)(?: et al\.)?, (\d{4})", methods)) == listed
    assert "Software drafted" in prose and "Ours <b> & {0}" in prose and "excluded 5 records" in prose
    assert not re.search("secret|None|nan|ignoring case", prose.replace("finan", ""))


def test_libreoffice_lays_it_out_as_a_paper(review, program, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [program("soffice"), profile, "--headless", "--convert-to", "pdf", review.folder / "manuscript.docx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.check_output([program("pdftotext"), tmp_path / "manuscript.pdf", "-"], text=True)
    assert 8 <= text.count("\f") <= 18
    assert "Figure 6. " in text and "Error" not in text
    first_page = [program("pdftoppm"), "-scale-to", "297", "-png", "-singlefile", "manuscript.pdf", "first"]
    subprocess.run(first_page, cwd=tmp_path, check=True)  # a pixel is a millimetre
    assert matplotlib.image.imread(tmp_path / "first.png")[:, -19:].min() == 1, "the flow diagram is in the margin"


def test_an_edited_draft_is_never_overwritten(call, tmp_path):
    frame = pl.DataFrame({"title": [f"Moss {n} on {'roofs' if n % 2 else 'walls'}" for n in range(40)], "year": 2020})
    frame.with_row_index("id").write_csv(tmp_path / "titles.csv")
    assert "Draft:" in call("titles.csv", "experiment=review", "tracking=none", "out=out")
    document = docx.Document(file := tmp_path / "out/manuscript.docx")
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    assert "We retrieved 40 records. " in text and "citations" not in text
    document.add_paragraph("Our own words.")
    document.save(file)
    call("report", "out")
    assert docx.Document(file).paragraphs[-1].text == "Our own words."
    assert (tmp_path / "out/manuscript-2.docx").exists()


def test_merged_themes_agree_with_the_clusters(tmp_path):
    papers = texts.papers((50, 40, 30))
    merged = pl.when(pl.col("subject") == pl.col("subject").first()).then(pl.lit("One")).otherwise(pl.lit("Two"))
    papers.select("id", theme=merged).write_csv(tmp_path / "mine.csv")
    params = QUICK | {"decisions": str(tmp_path / "mine.csv"), "study.networks": []}
    review = clustrum.sweep(papers.drop("subject"), experiment="review", params=params, out=tmp_path / "out")
    assert "The match agreed with our theme for 100% of these papers." in text_of(body(review))
