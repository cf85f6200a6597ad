"""Bytes become the text that was saved, and lines end where they did."""

import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import InputError
from indexer.files.decoding import read_lines
from indexer.files.opening import OpenFile
from tests.indexer.files.samples import save, texts

WESTERN = ["Crème brûlée", "The baker’s “dark” rye costs 4 € – a lot."]
JAPANESE = ["天然酵母の表", "①ライ麦の生地を一晩ねかせて、翌朝に焼きます。"]


@pytest.mark.parametrize(
    ("row", "encoding"),
    [(WESTERN, "cp1252"), (JAPANESE, "cp932")]
    + [(JAPANESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")],
)
@pytest.mark.parametrize("plain_rows", [0, 12_000])
def test_what_excel_saves(tmp_path, caplog, row, encoding, plain_rows):
    table = "title,body\r\n" + f"Rye,{'dough ' * 20}\r\n" * plain_rows + ",".join(row) + "\r\n"
    assert texts(save(tmp_path, "a.csv", table.encode(encoding)))[-1] == row
    assert (f"is read as {encoding}" in caplog.text) == encoding.startswith("cp")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("windows-1250", "Żytni chleb"), ("koi8-r", "Ржаной хлеб"), ("euc-jp", "ライ麦パン")],
)
def test_a_page_declares_its_encoding(tmp_path, encoding, text):
    page = f'<!doctype html><meta charset="{encoding}"><p>{text}</p>'
    assert texts(save(tmp_path, "a.html", page.encode(encoding))) == [[page]]


@pytest.mark.parametrize("encoding", ["cp1251", "iso2022_jp", "utf-16-le"])
def test_a_named_encoding_leaves_utf_8_alone(tmp_path, caplog, encoding):
    text = '<meta charset="utf-8">Ржаной хлеб'
    save(tmp_path, "new.txt", text)
    save(tmp_path, "old.txt", text.encode(encoding))
    assert texts(tmp_path, encoding=encoding) == [[text], [text]]
    assert not caplog.text


def test_utf_8_with_a_stray_byte_is_refused(tmp_path):
    with pytest.raises(InputError, match="not utf-8 text throughout"):
        texts(save(tmp_path, "a.txt", "Crème brûlée\n".encode() + "Café".encode("cp1252")))


def test_terminal_codes_are_text(tmp_path):
    log = "Baking\n\x1b[32mdone\x1b(B\x1b[m\n"
    assert texts(save(tmp_path, "a.txt", log)) == [[log]]


def test_wrong_encodings_are_refused(tmp_path):
    path = save(tmp_path, "a.txt", "Crème brûlée".encode("cp1252"))
    with pytest.raises(InputError, match=r"not utf-8 text.*--encoding"):
        texts(path, encoding="utf-8")
    for name in "klingon", "rot13":
        with pytest.raises(InputError, match="unknown encoding"):
            texts(path, encoding=name)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("a\r\n\u2028é", min_size=1, max_size=5), min_size=1, max_size=6))
def test_lines_do_not_depend_on_the_blocks(blocks):
    start, *rest = (block.encode() for block in blocks)
    lines = read_lines(OpenFile("a.txt", start, iter(rest), is_packed=False), "utf-8")
    assert list(lines) == io.StringIO("".join(blocks), newline="").readlines()
