"""File names made from what users type, and writing that never leaves half a file."""

import pytest

from core.files import replacing, safe_names


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Route 1", "señal (α=0.5)"], ["Route 1", "señal (α=0.5)"]),
        (["../up", "a/b\\c", 'x:*?"<>|\n'], ["_up", "a_b_c", "x________"]),
        (["", "..", "end. "], ["_", "_-2", "end"]),
        (["CON", "nul.txt", "com1", "console"], ["_CON", "_nul.txt", "_com1", "console"]),
        (["a", "A", "a-2"], ["a", "A-2", "a-2-2"]),
        (["\u00e9", "e\u0301"], ["é", "é-2"]),
        (["x" * 300, "x" * 301], ["x" * 60, "x" * 60 + "-2"]),
        (["Summary.csv"], ["Summary.csv-2"]),
    ],
)
def test_safe_names(names, expected):
    assert safe_names(names, taken=["summary.csv"]) == expected


def test_an_interrupted_write_changes_nothing(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]
