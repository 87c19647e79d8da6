"""Spreadsheets, written here as the least XML that makes one."""

import zipfile

import pytest

from core.base.errors import InputError
from core.cli.main import main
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


def formulas(*stored):
    """Rows that go on below DATA, each with a formula."""
    return "".join(
        f'<row r="{n}"><c r="B{n}"><v>{n}</v></c><c r="C{n}"{cell}</c></row>'
        for n, cell in enumerate(stored, 7)
    )


@pytest.mark.parametrize(
    ("stored", "count"),
    [
        (["><f>B7*2</f><v />", "><f>B8*2</f><v></v>", '><f t="shared" si="0"/>'], 3),
        (["><f>B7*2</f><v>14</v>", "><f>B8*2</f>"], 1),
        (["><f>B7*0</f><v>0</v>", ' t="str"><f>""</f><v></v>', '><f t="shared"/><v>1</v>'], 0),
    ],
)
def test_formulas_with_no_stored_value_get_a_remark(tmp_path, stored, count):
    remarks = read_table(xlsx(tmp_path, formulas(*stored), data=DATA)).remarks()
    assert [remark[:34] for remark in remarks] == [
        f"Formulas with no stored result ({count})"
    ] * bool(count)


def test_zeros_that_await_calculation_get_the_remark(tmp_path):
    path = xlsx(tmp_path, formulas("><f>B7*2</f><v>0</v>"), data=DATA)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(
                name, xml.replace(b"</sheets>", b'</sheets><calcPr fullCalcOnLoad="1"/>')
            )
    assert "no stored result (1)" in read_table(path).remarks()[0]


@pytest.mark.parametrize("above", [[], [["x", "y"]]])
def test_a_sheet_of_nothing_but_such_formulas_says_why_it_is_empty(tmp_path, above):
    with pytest.raises(InputError, match="no stored result"):
        read_table(xlsx(tmp_path, '<row r="7"><c r="B7"><f>1+1</f></c></row>', data=above))


def test_only_the_chosen_sheets_formulas_count(tmp_path):
    value = '<table:table-cell office:value-type="float" office:value="1.5"/>'
    formula = '<table:table-cell table:formula="of:=[.A1]>1"/>'
    sheets = "".join(
        f'<table:table table:name="{name}">'
        + f"<table:table-row>{value}{last}</table:table-row>" * 3
        + "</table:table>"
        for name, last in (("a", value), ("b&amp;c", formula))
    )
    with zipfile.ZipFile(path := tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", sheets)
    assert not read_table(path, {"sheet": "a", "header": "no"}).remarks()
    assert "no stored result (3)" in read_table(path, {"sheet": "b&c"}).remarks()[0]


def test_the_command_names_a_sheet_and_no_separator(tmp_path, capsys):
    assert main(["table", str(xlsx(tmp_path, Data=[["a", "b"], [1, 2], [3, 4]]))]) == 0
    said = capsys.readouterr().out
    assert "Sheet: Data." in said
    assert "Separator" not in said
