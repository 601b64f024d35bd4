"""Test files in the formats that people save."""

import csv
import io

import openpyxl


def as_csv(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def as_xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_pdf(*pages):
    """Each page is a list of lines. A line is its text, or pairs of a position and a text."""
    from pypdf import PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def dictionary(**values):
        named = {k: NameObject(v) if isinstance(v, str) else v for k, v in values.items()}
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in named.items()})

    font = dictionary(
        Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding"
    )
    writer = PdfWriter()
    for lines in pages:
        page, stream = writer.add_blank_page(595, 842), StreamObject()
        drawn = (
            f"BT /F1 11 Tf {x} {780 - 16 * n} Td <{text.encode('cp1252').hex()}> Tj ET"
            for n, line in enumerate(lines)
            for x, text in ([(60, line)] if isinstance(line, str) else line)
        )
        stream.set_data("\n".join(drawn).encode())
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        page.replace_contents(stream)
    writer.write(content := io.BytesIO())
    return content.getvalue()


def as_scan():
    from PIL import Image

    Image.new("RGB", (300, 400), "white").save(content := io.BytesIO(), "PDF")
    return content.getvalue()
