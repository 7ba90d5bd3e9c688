"""Writing a Draft as a Word file, with real styles, tables, and captions that Word can number anew."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import docx
import numpy as np
import polars as pl
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from clustrum.runs.chapter import Note
from clustrum.runs.draft import Captioned, Draft, Text

MANUSCRIPT_FILE = "manuscript.docx"
PAGE, MARGIN, TALLEST = (210, 297), 20, 215  # millimetres
TEXT_WIDTH = PAGE[0] - 2 * MARGIN
FONT, CELL_STYLE = "Times New Roman", "Table Text"
SIZES = {"Normal": 11, "Title": 18, "Heading 1": 14, "Heading 2": 12, "Caption": 9.5, CELL_STYLE: 9, "Bibliography": 10}
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def write_manuscript(draft: Draft, images: dict[str, Path], file: Path, scrub: Callable[[str], str]) -> None:
    """`images` has a PNG file for each figure that there is. `scrub` takes the user's folders out of a text."""
    blocks = [each for each in draft.blocks if isinstance(each, Text) or each.cells is not None or each.name in images]
    writer = _Writer([each for each in blocks if isinstance(each, Captioned)], scrub)
    writer.document.add_heading(writer.plain(draft.title), 0)
    for block, following in zip(blocks, [*blocks[1:], Text("heading", ())], strict=True):
        if isinstance(block, Captioned):
            writer.exhibit(block, images)
        elif block.style != "subheading" or not (isinstance(following, Text) and following.style.endswith("heading")):
            writer.text(block)
    said = " ".join(" ".join(each.sentences) if isinstance(each, Text) else each.caption for each in blocks)
    writer.document.add_heading("References", 1)
    for work in sorted({str(work) for work in draft.citations if work.in_text in said}, key=str.casefold):
        writer.document.add_paragraph(work, "Bibliography")
    properties = writer.document.core_properties
    properties.title, properties.author, properties.comments = writer.plain(draft.title)[:255], "Clustrum", ""
    properties.created = properties.modified = datetime.now(UTC)
    writer.document.save(str(file))


class _Writer:
    def __init__(self, exhibits: list[Captioned], scrub: Callable[[str], str]) -> None:
        self.document, self._scrub, counts = _blank(), scrub, Counter[str]()
        self._numbers: dict[tuple[str, str], int] = {}
        for each in exhibits:
            counts[_kind(each)] += 1
            self._numbers[_kind(each), each.name] = counts[_kind(each)]
        self._is_after_table = False

    def plain(self, text: str) -> str:
        return _NOT_IN_XML.sub(" ", self._scrub(text))

    def text(self, block: Text) -> None:
        if block.style.endswith("heading"):
            self.document.add_heading(self.plain(block.sentences[0]), 1 if block.style == "heading" else 2)
            self._is_after_table = False
            return
        paragraph, referred = self._paragraph(), set()
        if block.style == "placeholder":
            paragraph.add_run(f"[{self.plain(block.sentences[0])}]").font.highlight_color = WD_COLOR_INDEX.YELLOW
            return
        for place, sentence in enumerate(block.sentences):
            name = sentence.exhibit if isinstance(sentence, Note) else None
            exhibits = [key for key in self._numbers if key[1] == name and key not in referred]
            referred.update(exhibits)
            text = f"{' ' if place else ''}{self.plain(sentence)}"
            if not exhibits:
                paragraph.add_run(text)
                continue
            text = text.removesuffix(".")
            opening, closing = ("; see ", ".") if text.endswith(")") else (" (", ").")
            paragraph.add_run(text + opening)
            for key in exhibits:
                number = self._numbers[key]
                _field(paragraph, f"REF {_bookmark(key[0], number)} \\h", f"{key[0]} {number}")
                paragraph.add_run(closing if key == exhibits[-1] else " and ")

    def exhibit(self, block: Captioned, images: dict[str, Path]) -> None:
        if block.cells is not None:
            self._caption(block).paragraph_format.keep_with_next = True
            self._table(block.cells)
            return
        paragraph = self._paragraph()
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        picture = paragraph.add_run().add_picture(str(images[block.name]))
        scale = min(1, Mm(TEXT_WIDTH) / picture.width, Mm(TALLEST) / picture.height)
        picture.width, picture.height = int(scale * picture.width), int(scale * picture.height)
        picture._inline.attrib.update({"distL": "0", "distR": "0"})  # else LibreOffice shifts it into the margin
        picture._inline.docPr.set("descr", self.plain(block.caption))
        self._caption(block)

    def _paragraph(self, style: str = "Normal") -> Any:
        paragraph = self.document.add_paragraph(style=style)
        if self._is_after_table:
            paragraph.paragraph_format.space_before, self._is_after_table = Pt(12), False
        return paragraph

    def _caption(self, block: Captioned) -> Any:
        paragraph, kind = self._paragraph("Caption"), _kind(block)
        number = self._numbers[kind, block.name]
        mark = list(self._numbers).index((kind, block.name))
        paragraph._p.append(_element("bookmarkStart", id=mark, name=_bookmark(kind, number)))
        paragraph.add_run(f"{kind} ")
        _field(paragraph, f"SEQ {kind} \\* ARABIC", str(number))
        paragraph._p.append(_element("bookmarkEnd", id=mark))
        paragraph.add_run(f". {self.plain(block.caption)}")
        return paragraph

    def _table(self, cells: pl.DataFrame) -> None:
        columns = [[column.name, *map(self.plain, _as_text(column))] for column in cells]
        are_numbers = [not any(re.search(r"[^\W\d]", text) for text in texts[1:]) for texts in columns]
        table = self.document.add_table(len(cells) + 1, cells.width)
        table.autofit, widths = False, _widths(columns)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Mm(width)
        for place, row in enumerate(table.rows):
            row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit"] if place else ["cantSplit", "tblHeader"]))
            rules = ("top", "bottom") if not place else ("bottom",) if place == len(cells) else ()
            for cell, texts, width, is_right in zip(row.cells, columns, widths, are_numbers, strict=True):
                cell.width, paragraph = Mm(width), cell.paragraphs[0]
                paragraph._p.style = CELL_STYLE.replace(" ", "")  # by its id: finding it by name is slow
                paragraph.add_run(texts[place]).bold = not place or None
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_right else None
                paragraph.paragraph_format.keep_with_next = place < (len(cells) if len(cells) <= 12 else 2) or None
                if rules:
                    cell._tc.get_or_add_tcPr().append(borders := _element("tcBorders"))
                    borders.extend(_element(side, val="single", sz=6) for side in rules)
        self._is_after_table = True


def _blank() -> Any:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN)
    for name in (CELL_STYLE, "Bibliography"):
        document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Normal"]
    for name, size in SIZES.items():
        style = document.styles[name]
        style.element.get_or_add_rPr()._remove_rFonts()  # a theme's font would prevail
        style.font.name, style.font.size, style.font.color.rgb = FONT, Pt(size), RGBColor(0, 0, 0)
    spacing = {name: document.styles[name].paragraph_format for name in SIZES}
    spacing["Normal"].space_after, spacing["Heading 1"].space_after, spacing["Heading 2"].space_after = (
        Pt(8),
        Pt(6),
        Pt(4),
    )
    spacing[CELL_STYLE].space_before = spacing[CELL_STYLE].space_after = Pt(1.5)
    spacing[CELL_STYLE].line_spacing = 1
    spacing["Caption"].keep_together, document.styles["Caption"].font.bold = True, False
    spacing["Bibliography"].left_indent, spacing["Bibliography"].first_line_indent = Mm(7), Mm(-7)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _field(footer, "PAGE", "1")
    return document


def _kind(block: Captioned) -> str:
    return "Figure" if block.cells is None else "Table"


def _bookmark(kind: str, number: int) -> str:
    return f"_Ref{kind}{number}"


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _field(paragraph: Any, instruction: str, shown: str) -> None:
    """Write it in runs, as Word does, so that tools which read only those still see the number."""
    code = _element("instrText")
    code.text = instruction
    begin, separate, end = (_element("fldChar", fldCharType=part) for part in ("begin", "separate", "end"))
    for part in (begin, code, separate):
        paragraph.add_run()._r.append(part)
    paragraph.add_run(shown)
    paragraph.add_run()._r.append(end)


def _as_text(column: pl.Series) -> list[str]:
    """The numbers of a column all get as many decimals as any of them has."""
    if not column.dtype.is_numeric():
        return column.cast(pl.String).fill_null("").to_list()
    decimals = next((digits for digits in range(4) if (column.round(digits) == column).all()), 4)
    return ["" if value is None else f"{value:,.{decimals}f}" for value in column]


def _widths(columns: list[list[str]]) -> np.ndarray:
    """Give each column the millimetres of its longest word, and share the rest by the length of their texts."""
    words = [max(len(word) for text in texts for word in text.split() or [""]) for texts in columns]
    least = 6.5 + 1.6 * np.minimum(words, 16)
    wanted = np.maximum(0.1, [5 + 1.5 * np.percentile(list(map(len, texts[1:])), 80) for texts in columns] - least)
    spare = max(0, TEXT_WIDTH - least.sum())
    widths = least + wanted * min(1, spare / wanted.sum())
    return widths * TEXT_WIDTH / widths.sum()
