"""Small files that unpack to a great deal, read under a cap on memory."""

import gzip
import io
import json
import os
import resource
import subprocess
import sys
import zipfile
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.files import json_values
from tests.indexer.files import samples

CAP = 600 * 2**20
WORDS = b"rye dough rests " * 2**16  # one megabyte
LINES = (b"rye dough rests " * 63 + b"rye dough rests\n") * 2**10
READ = """
import sys
from indexer.errors import InputError
from indexer.files.records import Layout, read_documents, read_records
from indexer.files.vocabularies import read_rules, read_vocabulary
path = sys.argv[1]
try:
    print({})
except InputError as error:
    print("refused:", error)
"""
DOCUMENTS = "[(len(d.passages[-1].text), d.was_cut) for d in read_documents([path], Layout())]"
COUNT = "sum(1 for _ in read_records([path], Layout()))"


def packed(path, start, middle, times, end=b""):
    """Gzip members may follow each other, so the middle is packed only once."""
    path.write_bytes(gzip.compress(start) + gzip.compress(middle) * times + gzip.compress(end))
    return path


def under_cap(expression, path):
    done = subprocess.run(
        [sys.executable, "-c", READ.format(expression), str(path)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(
    ("name", "start", "middle", "expression", "message"),
    [
        ("a.txt.gz", b"", WORDS, DOCUMENTS, "a line is over 256 MB"),
        ("a.jsonl.gz", b'{"body": "', WORDS, DOCUMENTS, "a line is over 256 MB"),
        ("a.json.gz", b'{\n"body": "', LINES, DOCUMENTS, "unpacks to over 256 MB"),
        ("a.json.gz", b'[\n{"body": "', LINES, DOCUMENTS, "unpacks to over 256 MB"),
        ("a.csv.gz", b'title,body\na,"', LINES, DOCUMENTS, "line 2: a row runs on"),
        ("a.txt.gz", b"", LINES, COUNT, "unpacks to over 256 MB"),
        ("a.ttl.gz", b"", LINES, "read_vocabulary(path, 'en')", "unpacks to over 256 MB"),
        ("a.json.gz", b"", LINES, "read_rules(path)", "unpacks to over 256 MB"),
        ("a.jsonl.gz", b"", b'{"body": "%s"}\n' % WORDS, DOCUMENTS, "not enough memory"),
    ],
    ids=lambda value: ascii(value)[:16],
)
def test_too_much_is_refused(tmp_path, name, start, middle, expression, message):
    assert message in under_cap(expression, packed(tmp_path / name, start, middle, 700))


def swollen(original, member):
    """The same archive, with 300 MB of spaces after one member."""

    def write(output):
        with (
            zipfile.ZipFile(io.BytesIO(original)) as old,
            zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
        ):
            for name in old.namelist():
                with new.open(name, "w") as file:
                    file.write(old.read(name))
                    file.writelines([b" " * 2**20] * (300 if name == member else 0))

    return samples.saved_by(write)


def one_value_in_every_row():
    import pyarrow

    return samples.parquet({"body": pyarrow.DictionaryArray.from_arrays([0] * 5000, [WORDS])})


def one_string_in_every_cell():
    return samples.old_workbook([["title", "body"]] + [["rye " * 8000] * 2] * 5000)


SWOLLEN = {
    "a.xlsx": lambda: swollen(samples.workbook({"A": [["body"]]}), "xl/worksheets/sheet1.xml"),
    "a.xls": one_string_in_every_cell,
    "a.docx": lambda: swollen(samples.word("Rye"), "word/document.xml"),
    "a.parquet": one_value_in_every_row,
    "page.pdf": lambda: samples.pdf(b"(rye) Tj " * 2**23),
    "pages.pdf": lambda: samples.pdf(*[b"(rye) Tj " * 2**20] * 5),
    "a.pdf.gz": lambda: gzip.compress(b"%PDF-1.7\n") + gzip.compress(LINES) * 700,
}


@pytest.mark.parametrize("name", SWOLLEN)
def test_packed_formats_are_refused_too(tmp_path, name):
    assert "unpacks to" in under_cap(COUNT, samples.save(tmp_path, name, SWOLLEN[name]()))


def test_a_long_text_is_cut_without_being_unpacked(tmp_path):
    assert under_cap(DOCUMENTS, packed(tmp_path / "a.gz", b"", LINES, 2000)) == "[(2000000, True)]"


@pytest.mark.parametrize(("start", "comma", "end"), [(b"", b"", b""), (b"[\n", b",", b"]")])
def test_many_documents_are_read_one_at_a_time(tmp_path, start, comma, end):
    record = b'{"body": "%s"}' % WORDS
    path = packed(tmp_path / "a.json.gz", start, record + comma + b"\n", 600, record + end)
    assert under_cap(COUNT, path) == "601"


values = st.recursive(
    st.none() | st.integers() | st.text('a,]["\\', max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(values, max_size=6), st.integers(1, 40))
def test_an_array_is_the_same_in_parts_of_any_size(array, size):
    lines = json.dumps(array, indent=1).splitlines(keepends=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "MEGABYTE", size)
        parts = list(json_values.read_values("a.json", iter(lines)))
    assert [item for _, part in parts for item in part] == array


def test_an_array_keeps_every_digit():
    parts = json_values.read_values("a.json", iter(["[\n", "0.12345678901234567890123,\n", "1]"]))
    assert [item for _, part in parts for item in part] == [Decimal("0.12345678901234567890123"), 1]
