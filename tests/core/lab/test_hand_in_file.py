"""A hand-in is read in memory and within limits, and reads nothing outside itself."""

import random
import zipfile

import pytest

from core.base import hand_in_file
from core.base.errors import InputError
from core.base.hand_in_file import LAB, pack
from core.lab import labfile
from tests.core.grading.simulated_class import zipped

ROWS = b"x,y\n" + b"".join(b"%d,%d\n" % (k, k * k % 11) for k in range(20))


def lab_on(table):
    problem = f"[experiment.problem]\nkind = 'network'\ntable = '{table}'"
    return f"format = 1\n[[experiment]]\nrun = []\n{problem}".encode()


@pytest.mark.parametrize("name", ["Ana.handin", "renamed.zip"])
def test_it_opens_with_its_tables_and_so_does_a_lab_saved_from_it(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(pack({LAB: lab_on("tables/t.csv"), "tables/t.csv": ROWS}))
    lab = labfile.load(path)
    assert lab.experiments[0].problem.table.data == ROWS
    assert list(tmp_path.iterdir()) == [path]
    labfile.save(lab, tmp_path / "mine.ladera")
    assert labfile.load(tmp_path / "mine.ladera").experiments[0].problem.table.data == ROWS


@pytest.mark.parametrize("table", ["t.csv", "../t.csv", "tables/../../t.csv", "..", "{}/t.csv"])
def test_it_names_no_file_outside(tmp_path, table):
    (tmp_path / "t.csv").write_bytes(ROWS)
    (tmp_path / "a.handin").write_bytes(pack({LAB: lab_on(table.format(tmp_path))}))
    lab = labfile.load(tmp_path / "a.handin")
    assert not lab.experiments
    assert lab.set_aside[0].table.startswith(str(tmp_path / "a.handin" / "tables"))


def test_an_accent_may_be_written_either_way(tmp_path):
    (tmp_path / "a.handin").write_bytes(
        pack({LAB: lab_on("año.csv"), "tables/an\u0303o.csv": ROWS})
    )
    assert labfile.load(tmp_path / "a.handin").experiments[0].problem.table.data == ROWS


def test_limits(monkeypatch):
    lab = lab_on("t.csv")
    for data, words in (
        (zipped({LAB: b" " * (labfile.MAX_BYTES + 5)}), "up to 8 MB"),
        (zipped({LAB: lab} | {str(k): b"" for k in range(5000)}), "5000 files"),
        (zipped({LAB: lab}, zipfile.ZIP_BZIP2), "damaged"),
        (zipped({LAB: lab})[:-30], "not copied whole"),
        (zipped({"other": lab}), "neither"),
    ):
        with pytest.raises(InputError, match=words):
            labfile.text_of(data)
    monkeypatch.setattr(hand_in_file, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpack"):
        pack({LAB: lab, "tables/t.csv": ROWS})


def test_damage_is_refused_or_harmless():
    rng, lab = random.Random(1), lab_on("t.csv")
    whole, refused = pack({LAB: lab, "tables/t.csv": ROWS}), 0
    for _ in range(3000):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(4, len(data))] = rng.choice([0, 255, rng.randrange(256)])
        try:
            assert labfile.text_of(bytes(data)) == lab.decode()
        except InputError:
            refused += 1
    assert 500 < refused < 3000
