"""Each kind of file is read as what it is, or refused by name."""

import bz2
import datetime
import gzip
import json
import subprocess
import sys
from email.message import EmailMessage

import pytest

from indexer.errors import InputError
from indexer.files.records import Layout, read_records
from tests.indexer.files import samples
from tests.indexer.files.samples import RECIPES, TEXTS, archive, save, texts

ROWS = [["Title", "Body"], *TEXTS]
TABBED = "".join("\t".join(row) + "\r\n" for row in ROWS)
TABLES = {
    "a.xlsx": lambda: samples.workbook({"Recipes": [["Our recipes"], [], *ROWS]}),
    "a.xlsx.gz": lambda: gzip.compress(samples.workbook({"Recipes": ROWS})),
    "misnamed.csv": lambda: samples.workbook({"Recipes": ROWS}),
    "a.xls": lambda: samples.old_workbook(ROWS),
    "tabbed.xls": lambda: TABBED,
    "tabbed.txt": lambda: TABBED.encode("utf-16"),
    "lines.txt": lambda: "\n".join(map(json.dumps, RECIPES)),
    "a.parquet": lambda: samples.parquet({c[0]: c[1:] for c in map(list, zip(*ROWS, strict=True))}),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(tmp_path, name):
    assert texts(save(tmp_path, name, TABLES[name]())) == TEXTS


@pytest.mark.parametrize(
    "text",
    [
        "Write the author, title, and year on the tin.\nThen, wait.\nThe loaf cools.\nSlice it.\n",
        '{"oven": 220} is the setting.\nBake for an hour.\n',
        "@ines the loaf is ready\n",
        "From the oven: a loaf.\n",
        "[1] Rye is a grain.\n",
    ],
)
def test_prose_is_not_taken_for_records(tmp_path, caplog, text):
    assert texts(save(tmp_path, "a.txt", text)) == [[text]]
    assert not caplog.text


def test_a_table_in_a_text_file_without_the_fields(tmp_path, caplog):
    path = save(tmp_path, "a.txt", TABBED.replace("Title\tBody", "Dish\tMethod"))
    assert len(texts(path)) == 1
    assert "--fields: Dish, Method" in caplog.text
    assert texts(path, fields=("dish", "method")) == TEXTS
    with pytest.raises(InputError, match="it has Method, Dish"):
        texts(path, fields=("name", "steps"))


def test_every_sheet_is_read_or_named(tmp_path, caplog):
    sheets = {"Notes": [["Ask Ines"]], "Rye": ROWS[:2], "Oat": ROWS[::2], "Old": ROWS, "New": []}
    assert texts(save(tmp_path, "a.xlsx", samples.workbook(sheets, hidden=["Old"]))) == TEXTS
    assert ["'Old'" in caplog.messages[0], "'Notes'" in caplog.messages[1]] == [True, True]
    assert len(caplog.messages) == 2


def test_cells_become_values_that_json_can_hold(tmp_path):
    import pyarrow

    day = datetime.date(2020, 2, 3)
    rows = [["id", "body", "baked"], [7.0, "Rye_x000D_", day]]
    book = save(tmp_path, "a.xlsx", samples.workbook({"Recipes": rows}))
    moment = pyarrow.array([1_000_000_001], pyarrow.timestamp("ns"))
    columns = {"body": [b"Rye"], "at": moment, "more": [{"tags": ["a"], "baked": day}]}
    frame = save(tmp_path, "a.parquet", samples.parquet(columns))
    assert list(read_records([book, frame], Layout())) == [
        {"id": "7", "body": "Rye\r", "baked": "2020-02-03"},
        {"body": "Rye", "at": "1970-01-01T00:00:01", "more": {"tags": ["a"], "baked": str(day)}},
    ]


def test_word(tmp_path):
    path = save(tmp_path, "a.docx", samples.word("Rye loaf", "It rests."))
    assert texts(path) == [["Rye loaf", "Rye loaf\n\nIt rests.\n\nIn a table."]]


def test_pdf(tmp_path, caplog):
    assert texts(save(tmp_path, "a.pdf", samples.pdf("Rye", b"", "Oat"))) == [["Rye\n\nOat"]]
    assert "no text on 1 page (2)" in caplog.text


def test_mail(tmp_path, caplog):
    message = EmailMessage()
    message["Subject"] = "Crème brûlée"
    message.set_content("La crème est prête.", cte="base64")
    message.add_attachment(b"\0", "image", "png", filename="tart.png")
    path = save(tmp_path, "a.eml", message.as_bytes())
    assert texts(path) == [["Crème brûlée", "La crème est prête.\n"]]
    assert "tart.png" in caplog.text


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    path = save(tmp_path, "a.docx", samples.word("Rye"))
    monkeypatch.setitem(sys.modules, "docx", None)
    with pytest.raises(InputError, match=r"a Word file; export its text.*\[documents\]"):
        texts(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "TY  - BOOK\r\nT1  - Rye\r\nER  -\r\n", "RIS"),
        ("a.txt", "% My books\n\n@book{rye,\n title={Rye}}", "BibTeX"),
        ("a.txt", "PMID- 12\nTI  - Rye\n", "PubMed"),
        ("a", '<?xml version="1.0"?>\n<feed xmlns="urn:a"></feed>', "Atom"),
        ("a.xml", "<recipes><recipe>Rye</recipe></recipes>", "XML"),
        ("a", "From ines Mon Feb  3 10:00:00 2020\nSubject: Rye\n", "mbox"),
        ("a.doc", r"{\rtf1 Rye}", "RTF"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Word 97"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "cannot be read as an Excel"),
        ("a.xls", "<table><tr><td>Rye</td></tr></table>", "text or HTML"),
        ("a.pptx", archive({"ppt/presentation.xml": ""}), "PowerPoint"),
        ("a.epub", archive({"META-INF/container.xml": ""}), "EPUB"),
        ("a.zip", archive({"a.txt": "Rye"}), "zip archive.*unpack"),
        ("a.docx", archive({"word/document.xml": "<"}), "cannot be read as a Word"),
        ("a.jsonl.bz2", bz2.compress(b"{}"), "bzip2"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image/png"),
        ("a.parquet", b"PAR1\x15\0\0", "cannot be read as a Parquet"),
        ("a.pdf", b"%PDF-1.7\n", "cannot be read as a PDF"),
        ("a.pdf", samples.pdf(b""), "OCR"),
        ("a.pdf", samples.pdf("Rye", password="oat"), "password"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_the_rest_is_refused_by_name(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        texts(save(tmp_path, name, content))


def test_a_folder_names_what_it_skips(tmp_path, caplog):
    files = {
        "a.txt": "Rye",
        "b.png": "",
        "c.json": {"name": "x"},
        "d.pdf": "%PDF-1.7",
        "~$e.docx": "",
    }
    for name, content in files.items():
        save(tmp_path, name, content)
    assert texts(tmp_path) == [["Rye"]]
    notices = [record.message for record in caplog.records if record.name == "indexer.files"]
    signs = ["1 file (.png)", "c.json", "d.pdf"]
    assert all(sign in notice for sign, notice in zip(signs, notices, strict=True))
    save(tmp_path, "f.jsonl", '{"body": "Rye"}\n{"body"')
    with pytest.raises(InputError, match=r"f\.jsonl, line 2"):
        texts(tmp_path)


def test_a_folder_of_stray_files_is_refused(tmp_path):
    save(tmp_path, "a.json", {"name": "x"})
    with pytest.raises(InputError, match="--fields"):
        texts(tmp_path)


def test_standard_input_and_standard_error():
    command = [sys.executable, "-m", "indexer.cli", "tag", "--method", "tfidf", "--jobs", "1"]
    book = samples.workbook({"Rye": ROWS, "Notes": [["Ask Ines"]]})
    done = subprocess.run(command, input=book, capture_output=True, check=True)
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["1", "2"]
    assert b"sheet 'Notes'" in done.stderr


def test_plain_files_import_no_heavy_library(tmp_path):
    program = (
        "import sys; from indexer.files.records import Layout, read_documents;"
        "read_documents(sys.argv[1:], Layout());"
        "print({'chardet', 'docx', 'openpyxl', 'pyarrow', 'pypdf', 'rdflib'} & set(sys.modules))"
    )
    paths = save(tmp_path, "a.json", RECIPES), save(tmp_path, "a.tsv", TABBED)
    assert subprocess.check_output([sys.executable, "-c", program, *paths]).strip() == b"set()"
