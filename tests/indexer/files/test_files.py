"""The same documents, however they were saved."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from indexer.errors import InputError
from indexer.files.records import Layout, read_documents
from indexer.files.tables import write_table
from indexer.text.document import Document

ROWS = [
    {
        "id": "1",
        "title": "Heat pumps",
        "body": 'They are "quiet"; cheap, too.',
        "keywords": ["heat", "pump"],
    },
    {"id": "2", "title": "音声認識", "body": "Two\nlines", "keywords": ["音声"]},
]
LAYOUT = Layout(labels="keywords")
CLEAN = [Document.from_record(row["id"], row, ("title", "body"), "keywords") for row in ROWS]


def table(
    rows=ROWS, separator=",", header=("id", "title", "body", "keywords"), joiner="; ", end="\n"
):
    output = io.StringIO()
    cells = [[r["id"], r["title"], r["body"], joiner.join(r["keywords"])] for r in rows]
    csv.writer(output, delimiter=separator, lineterminator=end).writerows([header, *cells])
    return output.getvalue()


def lines(rows):
    return "".join(json.dumps(row) + "\r\n\r\n" for row in rows)


def read(tmp_path, name, content, layout=LAYOUT):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_documents([str(tmp_path / name)], layout)


DUMP = [{"_id": row["id"], "_source": {k: v for k, v in row.items() if k != "id"}} for row in ROWS]
SAVED = {
    "plain.jsonl": lines(ROWS),
    "marked.jsonl": "\ufeff" + lines(ROWS),
    "upper.ndjson": lines([{k.upper(): v for k, v in row.items()} for row in ROWS]),
    "packed.jsonl.gz": gzip.compress(lines(ROWS).encode()),
    "indented.json": json.dumps(ROWS, indent=2),
    "wrapped.json": json.dumps({"documents": ROWS}),
    "dump.json": lines(DUMP),
    "reply.json": json.dumps({"took": 1, "hits": {"total": 2, "hits": DUMP}}, indent=1),
    "bulk.ndjson": lines(
        part for hit in DUMP for part in ({"index": {"_id": hit["_id"]}}, hit["_source"])
    ),
    "no-suffix": lines(ROWS),
    "plain.csv": table(),
    "fenced.csv": f"```csv\n{table()}```\n",
    "excel.CSV": "\ufeffsep=;\r\n" + table(separator=";", joiner=", ", end="\r\n"),
    "titled.csv": "Export of titles, by body\n,,,\n"
    + table(header=(" ID", "Title ", "BODY", "Keywords"))
    + ",,,\n\n",
    "wide.tsv": table(separator="\t", joiner="|").encode("utf-16"),
    "listed.csv": table([row | {"keywords": [str(row["keywords"])]} for row in ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name):
    assert read(tmp_path, name, SAVED[name]) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", lines(ROWS) + '{"title": \n', r"a.jsonl, line 5: not valid JSON"),
        ("a.jsonl", "[1, 2]", "line 1: expected an object"),
        ("a.json", "[" * 100_000, "too deep"),
        (
            "a.jsonl",
            lines([{"title": "T", "abstract": "x" * 300}]),
            "no field named body.*abstract",
        ),
        ("a.csv", "name,text\na,b\n", "no header.*--fields"),
        ("a.csv", "title,body\na,b,c\n", "line 2: 3 cells"),
        ("a.csv", 'title,body\na,b\nc,"d\ne,f\n', "line 3: a quote"),
        ("a.csv", "title,body,Body\n", "two columns"),
        ("a.jsonl.gz", gzip.compress(lines(ROWS).encode(), mtime=0)[:-20], "cannot read"),
        ("a.xlsx", b"PK\x03\x04\x14\0\0\0", "cannot be read as a zip archive or Office file"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content, Layout())


cells = st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), max_size=20).map(
    "a{}".format
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_text_survives_any_format(tmp_path, texts, separator):
    rows = [
        {"id": str(n), "title": t, "body": b, "keywords": ["k"]} for n, (t, b) in enumerate(texts)
    ]
    assert read(tmp_path, "a.csv", table(rows, separator)) == read(tmp_path, "a.jsonl", lines(rows))


def test_a_folder(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.md").write_text("# Heat pumps\nText")
    (tmp_path / "sub/b.html").write_text("<title>R&amp;D</title>")
    for name in ".hidden.txt", "picture.png":
        (tmp_path / name).write_text("x")
    documents = read_documents([str(tmp_path)], Layout())
    assert [(d.id, d.passages[0].text) for d in documents] == [
        ("a.md", "Heat pumps"),
        ("sub/b.html", "R&D"),
    ]


def test_cells_are_never_formulas():
    write_table(output := io.StringIO(), ["keyword", "score"], [["=cmd()", -1], ["C++", 2]])
    assert output.getvalue().splitlines()[1:] == ["'=cmd(),-1", "C++,2"]
