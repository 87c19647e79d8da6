"""Spreadsheets, written here as the least XML that makes one."""

import zipfile

import pytest

from core.errors import InputError
from core.tables import limits, read_table

KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
DATA = [["x", "y"], [1.234, "2,5"], [], [2, 3]]


def row_xml(number, row):
    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        kind = "b" if isinstance(value, bool) else "n"
        return f'<c r="{place}" t="{kind}"><v>{value + 0}</v></c>'

    cells = (cell(f"{chr(66 + index)}{number}", value) for index, value in enumerate(row))
    return f'<row r="{number}">{"".join(cells)}</row>'


def xlsx(folder, extra="", **sheets):
    """Each table starts at B3."""
    entries = links = ""
    with zipfile.ZipFile(path := folder / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        for n, (name, rows) in enumerate(sheets.items(), 1):
            body = "".join(row_xml(number, row) for number, row in enumerate(rows, 3)) + extra
            xml = f"<worksheet><sheetData>{body}</sheetData></worksheet>"
            part = f"worksheets/s{n}.xml"
            archive.writestr(f"xl/{part}", xml)
            entries += f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>'
            links += f'<Relationship Id="r{n}" Type="{KINDS}/worksheet" Target="{part}"/>'
        root = f'<Relationship Id="r" Type="{KINDS}/officeDocument" Target="xl/workbook.xml"/>'
        book = f'<workbook xmlns:r="{KINDS}"><sheets>{entries}</sheets></workbook>'
        archive.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        archive.writestr("xl/workbook.xml", book)
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
    return path


def test_the_sheet_with_the_table_is_found(tmp_path):
    path = xlsx(tmp_path, empty=[], notes=[["About"], ["Ana"]], data=DATA)
    table = read_table(path)
    assert (table.sheets, table.reading["sheet"]) == (("notes", "data"), "data")
    assert [column.numbers.tolist() for column in table.columns] == [[1.234, 2], [2.5, 3]]
    assert '"notes"' in table.remarks()[0]
    assert read_table(path, {"sheet": "notes"}).columns[0].labels == ("Ana",)
    with pytest.raises(InputError, match=r'"dta".*"data"'):
        read_table(path, {"sheet": "dta"})


def test_a_remark_gives_the_sheets_own_row_number(tmp_path):
    table = read_table(xlsx(tmp_path, data=[*DATA, ["oops", 4], [5, 6]]))
    assert 'line 7 has "oops"' in table.remarks()[0]
    assert table.columns[0].labels == ("1.234", "2", "5", "oops")


def test_truth_values_are_labels(tmp_path):
    table = read_table(xlsx(tmp_path, data=[["x", "ok"], [1, True], [2, False]]))
    assert table.columns[1].labels == ("FALSE", "TRUE")


def test_a_stray_far_cell_is_refused_but_far_formatting_is_not(tmp_path):
    far = '<row r="900000"><c r="CZ900000"{}</row>'
    assert read_table(xlsx(tmp_path, far.format(' s="0"/>'), data=DATA)).rows == 2
    with pytest.raises(InputError, match="up to"):
        read_table(xlsx(tmp_path, far.format("><v>1</v></c>"), data=DATA))


def test_a_workbook_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(InputError, match="1 MB"):
        read_table(xlsx(tmp_path, " " * (2 << 20), data=DATA))


def test_a_damaged_workbook_is_refused(tmp_path):
    path = xlsx(tmp_path, data=DATA)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(InputError, match=r"book\.xlsx: it is damaged"):
        read_table(path)


def ods(folder, empty_rows):
    cell = '<table:table-cell office:value-type="float" office:value="1.5"/>'
    skip = '<table:table-cell table:number-columns-repeated="99"/>'
    rows = (
        f"<table:table-row>{cell}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="{empty_rows}">{skip}</table:table-row>'
        f"<table:table-row>{cell}{skip}{cell}</table:table-row>"
    )
    with zipfile.ZipFile(path := folder / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    return path


def test_an_ods_file_is_read_unless_its_cells_are_too_far_apart(tmp_path):
    assert read_table(ods(tmp_path, 3)).columns[0].numbers.tolist() == [1.5, 1.5]
    with pytest.raises(InputError, match="up to"):
        read_table(ods(tmp_path, 300_000))
