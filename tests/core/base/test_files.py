"""Users' text, file names made from it, and writing that never leaves half a file."""

import os
import random
import time
from pathlib import Path

import pytest

from core.base.errors import InputError
from core.base.files import decode, protect, replacing, safe_names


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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_always_comes_back_as_written(encoding):
    chance = random.Random(1)
    for _ in range(300):
        words = chance.choices(["∇F", "σ", "ε", "−0.25", "ñ", "Ã©", "µ°", "中", "🙂", "a,1\n"], k=3)
        text = "x" * chance.randrange(1, 200) + " ".join(words[: chance.randint(1, 3)])
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["año;1", "é", "€5 – “sí”", "25 °C,µ", "Ñandú\r\n¿qué?"])
def test_what_is_not_utf_8_is_windows_1252(text):
    assert decode(text.encode("cp1252")) == text


def test_an_empty_file_is_text_and_a_picture_is_not(caplog):
    assert decode(b"") == ""
    assert decode(b"\x89PNG\r\n\x1a\n\x00\x81\x8d") is None
    assert not caplog.records


@pytest.fixture
def held(monkeypatch):
    """Refuses renames, as Windows does while antivirus has the file open."""

    def hold(times):
        refusals, rename = iter(range(times)), Path.replace

        def reluctant(path, target):
            if next(refusals, None) is not None:
                raise PermissionError(13, "used by another process")
            return rename(path, target)

        monkeypatch.setattr(Path, "replace", reluctant)
        monkeypatch.setattr(time, "sleep", lambda seconds: None)

    return hold


def test_a_file_that_is_held_for_a_moment_is_still_written(held, tmp_path):
    held(8)
    with replacing(tmp_path / "file") as file:
        file.write(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_a_file_that_stays_held_is_named_and_kept(held, tmp_path):
    held(1000)
    (path := tmp_path / "file").write_bytes(b"old")
    with pytest.raises(PermissionError) as caught, replacing(path) as file:
        file.write(b"new")
    assert caught.value.filename == str(path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
@pytest.mark.parametrize("name", ["t.csv", "new/../t.csv", "soft.csv", "hard.csv", "here/t.csv"])
def test_an_input_is_known_by_any_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for same in ("t.csv", "copy.csv"):
        Path(same).write_text("1,2")
    Path("soft.csv").symlink_to("t.csv")
    Path("hard.csv").hardlink_to("t.csv")
    Path("here").symlink_to(".")
    for one, other in ((tmp_path / "t.csv", Path(name)), (Path(name), tmp_path / "t.csv")):
        protect([one], [Path("copy.csv"), Path("absent.csv"), Path("x" * 5000)])
        with pytest.raises(InputError, match="would replace"):
            protect([one], [Path("copy.csv"), other])


@pytest.mark.skipif(os.name == "nt", reason="it has no such modes")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    (path := tmp_path / "file").touch()
    path.chmod(mode)
    with replacing(path) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == mode, "before anything is in it"
    assert path.stat().st_mode & 0o777 == mode


def test_a_read_only_file_is_not_replaced(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    path.chmod(0o444)
    with pytest.raises(OSError, match="read-only"), replacing(path) as file:
        file.write(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
