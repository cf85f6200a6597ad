"""Builders of small files in the formats that are not plain text."""

import io
import json
import zipfile
import zlib

from indexer.files.records import Layout, read_documents

RECIPES = [
    {"title": "Rye loaf", "body": "Rye dough rests overnight."},
    {"title": "Oat cakes", "body": "Oat cakes bake on a griddle."},
]
TEXTS = [[recipe["title"], recipe["body"]] for recipe in RECIPES]


def save(folder, name, content):
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=1)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(folder / name)


def texts(path, **layout):
    documents = read_documents([str(path)], Layout(**layout))
    return [[passage.text for passage in document.passages] for document in documents]


def saved_by(write):
    write(output := io.BytesIO())
    return output.getvalue()


def archive(members):
    def write(output):
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, content in members.items():
                packed.writestr(name, content)

    return saved_by(write)


def workbook(sheets, hidden=()):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    return saved_by(book.save)


def old_workbook(rows):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Recipes")
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    return saved_by(book.save)


def parquet(columns, **settings):
    import pyarrow.parquet

    table = pyarrow.table(columns)
    return saved_by(lambda output: pyarrow.parquet.write_table(table, output, **settings))


def word(title, *paragraphs):
    import docx

    document = docx.Document()
    document.add_heading(title, 0)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    return saved_by(document.save)


def pdf(*pages, password=None):
    """Each page is a text, or the bytes that draw it."""
    import pypdf
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = pypdf.PdfWriter()
    for text in pages:
        drawing = text if isinstance(text, bytes) else b"BT /F 9 Tf (%s) Tj ET" % text.encode()
        stream = StreamObject()
        stream.set_data(zlib.compress(drawing))
        stream.update(named(Filter=NameObject("/FlateDecode")))
        page = writer.add_blank_page(200, 200)
        page.update(named(Resources=named(Font=named(F=font)), Contents=writer._add_object(stream)))
    if password:
        writer.encrypt(password)
    return saved_by(writer.write)
