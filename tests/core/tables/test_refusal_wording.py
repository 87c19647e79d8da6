"""What is said of a file that can be read in two ways."""

import pytest

from core.tables import AmbiguousTable, read_table


def test_the_question_names_the_file_and_gives_its_advice_once(tmp_path):
    (path := tmp_path / "prices.csv").write_text("a;b\n200,489;1,250\n3,125;4,500\n")
    with pytest.raises(AmbiguousTable) as raised:
        read_table(path)
    assert raised.value.doubt == 'prices.csv: line 2: "200,489" may have decimals or thousands'
    assert str(raised.value).count("set decimal") == 1
