"""Documents are found in the shapes that programs write, and unread text is named."""

import pytest

from indexer.errors import InputError
from indexer.files.records import Layout, read_records
from tests.indexer.files.samples import RECIPES, TEXTS, save, texts

SHAPES = {
    "any wrapper": {"errors": [], "authors": [{"name": "Ines"}] * 3, "recipes": RECIPES},
    "deep wrapper": {"payload": {"page": {"entries": RECIPES}}},
    "wrapper with a title": {"id": 4, "title": "Cookbook", "chapters": RECIPES},
    "by column": {name: {str(n): r[name] for n, r in enumerate(RECIPES)} for name in RECIPES[0]},
    "by row": {"rye": RECIPES[0], "oat": RECIPES[1]},
    "header and rows": {"columns": ["Title", "Body"], "index": [0, 1], "data": TEXTS},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_json_shapes(tmp_path, caplog, shape):
    assert texts(save(tmp_path, "a.json", SHAPES[shape])) == TEXTS
    assert not caplog.text


def test_a_document_with_a_list_stays_one(tmp_path):
    post = RECIPES[0] | {"comments": [{"title": "Good", "body": "Yes"}]}
    assert texts(save(tmp_path, "a.json", post)) == TEXTS[:1]


def test_strings_are_documents(tmp_path):
    assert texts(save(tmp_path, "a", ["Rye", "Oat"])) == [["Rye"], ["Oat"]]


def test_wrapped_documents_name_their_own_fields(tmp_path):
    path = save(tmp_path, "a.json", {"page": 1, "dishes": [{"method": "Knead the dough."}] * 2})
    with pytest.raises(InputError, match="it has method"):
        texts(path)
    assert len(texts(path, fields=("method",))) == 2


def test_nested_text_is_named(tmp_path):
    path = save(tmp_path, "a.json", [r | {"body": {"html": r["body"]}} for r in RECIPES])
    with pytest.raises(InputError, match=r"body\.html"):
        texts(path)
    assert texts(path, fields=("title", "body.html")) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "layout", "notice"),
    [
        ("a.csv", "title,blurb,sku\nRye,A dark loaf,x1\n", {}, "Not read: blurb."),
        ("a.csv", "title,body,blurb\nRye,,ライ麦のパン\n", {}, "Not read: blurb."),
        ("a.csv", "Recipes\ntitle,body\nRye,Dark\n", {}, "1 line above the header"),
        ("a.csv", "title,body\nRye,Dark\n", {"id_field": "sku"}, "check --id-field"),
        ("a.json", [*RECIPES, {"text": "Spelt"}], {}, "of 1 document: 3"),
        ("a.json", {"new": RECIPES, "old": RECIPES[:1]}, {}, "skipped old"),
        ("a.json", {"title": ["Rye", "Oat"], "body": ["a", "b"]}, {}, "if they are columns"),
        ("a.json", [{"title": "Rye", "\x1b[2J": "A dark loaf"}], {}, "Not read:  [2J"),
    ],
)
def test_nothing_is_left_out_in_silence(tmp_path, caplog, name, content, layout, notice):
    assert texts(save(tmp_path, name, content), **layout)
    assert notice in caplog.text


@pytest.mark.parametrize("first", ["title", "dish"])
def test_a_wide_table_names_its_text_first(tmp_path, first):
    header = [first, *(f"c{n}" for n in range(30)), "Method"]
    table = ",".join(header) + "\n" + "x," * 31 + "Knead it. " * 30
    with pytest.raises(InputError, match=r"it has Method, .* and 17 more"):
        texts(save(tmp_path, "a.csv", table))


@pytest.mark.parametrize(
    ("table", "row"),
    [
        ('title\tbody\n"Dark" rye\tIt is 9" long\n', ['"Dark" rye', 'It is 9" long']),
        ('title\tbody\n"Dark rye\tLong\n', ['"Dark rye', "Long"]),
        ('title,body\n"Dark" rye,"Long"\n', ['"Dark" rye', "Long"]),
        ('title,body\n"Rye","A \\"dark\\", long\nloaf"\n', ["Rye", 'A "dark", long\nloaf']),
        ('title,body\n"Rye","C:\\"\n', ["Rye", "C:\\"]),
    ],
)
def test_other_ways_of_quoting(tmp_path, table, row):
    last = table[5].join(["Oat", '"Flat"'])
    assert texts(save(tmp_path, "a.csv", table + last)) == [row, ["Oat", "Flat"]]


def test_a_repeated_column_is_kept(tmp_path):
    path = save(tmp_path, "a.csv", "body,tag,Tag\nRye,a,b\n")
    assert list(read_records([path], Layout())) == [{"body": "Rye", "tag": "a", "Tag (2)": "b"}]
