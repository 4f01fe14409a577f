import gzip
import io
import re
import sys

import numpy as np
import pytest

from mellinsym.cli.files import reading
from mellinsym.cli.files.reading import read_column

VALUES = [0.5, 1234.25, 12.0]


@pytest.fixture
def read(tmp_path):
    def read_text(text, *args, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_column(path, *args, **options)

    return read_text


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("id,y\n1,0.5\n2,1234.25\n3,12", "y"),
        ("\ufeffy,id\r\n0.5,1\r\n1234.25,2\r\n12,3\r\n", "y"),
        ("id\ty\r1\t0.5\r2\t1234.25\r3\t12\r", "y"),
        ("id;y\n1;0,5\n2;1234,25\n3;12\n", "y"),
        ("id;y\n1;0,5\n2;1.234,25\n3;12\n", "y"),
        ("id;y\n1;0,5\n2;1\xa0234,25\n3;12\n", "y"),
        ('id,y\n1,"0,5"\n2,"1234,25"\n3,12\n', "y"),
        ('"id", "y"\n"1", "0.5"\n"2", "1,234.25"\n"3", "1.2E+01"\n', "y"),
        ("sep=;\nid;y\n1;0.5\n2;1234.25\n3;12\n", "y"),
        ("Survey, wave 2\nRows:,3\n\nid,y,w\n1,0.5,1\n2,1234.25,1\n3,12,1\n", "y"),
        ("y\n\nid,y\n1,0.5\n2,1234.25\n3,12\n", "y"),
        ("id,y,\n\n1,0.5,\n,,\n2,1234.25,\n  \n3,12,\n,,\n", "y"),
        ("id, Wait  TIME \n1, 0.5 \n2,1234.25\n3,12\n", "wait time"),
        ("Y,y\n1,0.5\n2,1234.25\n3,12\n", "y"),
        ("id,2024\n1,0.5\n2,1234.25\n3,12\n", "2024"),
        ("tags,y\na;b,0.5\ny,1234.25\nc;y,12\n", "y"),
        ('note,y\n"two\n\nlines, 7",0.5\nb,1234.25\nc,12\n', "y"),
        ("kind,y\ntotal,0.5\npart,1234.25\ntotal,12\n", "y"),
        ("y\n0,5\n1234,25\n12\n", "y"),
        ("# y\n0.5\n1234.25\n12\n", "y"),
        ("0.5\n1234.25\n12\n", None),
        ("0.5,\n1234.25,\n12,\n", None),
        ("Waiting times, 2024\n\ny\n0.5\n1234.25\n12\n", None),
        ('Title\n""\ny\n0.5\n1234.25\n12\n', None),
        ("Title\ny\n0.5\n1234.25\n12\n", "y"),
        ("a,0.5\nb,1234.25\nc,12\n", 2),
        ("Title\ny,y\n1,0.5\n2,1234.25\n3,12\n", 2),
        *(('"x"\n"1" 0.5\n"2" 1234.25\n"3" 12\n', column) for column in (None, "x", 2)),
        ('"x"\n"1" 0,5\n"2" 1234,25\n"3" 12\n', None),
        ('"","x"\n"1",0.5\n"2",1234.25\n"3",12\n', None),
        ('"y","w"\n"4",0.5,7\n"9",1234.25,8\n"2",12,9\n', "y"),
        ('"town" "y" "w"\n"1" "New York" 0.5 1\n"2" "A, B" 1234.25 1\n"3" "C" 12 NA\n', "y"),
        ("y\tw\n1\t0.5\t7\n2\t1234.25\t7\n3\t12\t7\n", "y"),
        ("  id        y\n----  -------\n   1      0.5\n   2  1234.25\n   3       12\n", "y"),
        ("         y  w\n0     0.50  1\n1  1234.25  1\n2    12.00  1\n", "y"),
        ("wait time  town\n0.5        New York\n1234.25    Oslo\n12         Rome\n", "wait time"),
        *(("# Run 7\n# id y\n1 5e-01\n2 1234.25\n3 12\n# end\n", column) for column in ("y", 2)),
        ("# y,w\n0.5,1\n1234.25,1\n12,1\n", "y"),
        ("# my waiting times\n0.5\n1234.25\n12\n", None),
        ("id,y\n1,0.5\n# 2,7\n3,1234.25\n4,12\n", "y"),
        ("0,1\n1,0.5\n1,1234.25\n2,12\n", 2),
        (" name       y\nBo Li    0.50\n  Ann 1234.25\n C, D   12.00\n", "y"),
        ("#,y\n1,0.5\n2,1234.25\n3,12\n", "y"),
        ("y\n0.5\n1 234.25\n12\n", None),
        *(('id,"wait\ntime"\n1,0.5\n2,1234.25\n3,12\n', column) for column in ("wait time", 2)),
        *(("country,2020,2021\na,0.5,1\nb,1234.25,1\nc,12,1\n", column) for column in ("2020", 2)),
        ("Output\n\ncountry,2020,2021\na,0.5,1\nb,1234.25,1\nc,12,1\n", "2020"),
        ("id,2024\n1,0.5\n2,1234.25\n3,12\n", 2),
        ("Output,,\ncountry,2020,2021\na,0.5,1\nb,1234.25,1\nc,12,1\n", 2),
        ("0,1,2\n7,0.5,1\n7,1234.25,1\n7,12,1\n", 2),
    ],
)
def test_saved_forms_give_the_clean_result(read, text, column):
    result = read(text, column)
    assert result.values.tolist() == VALUES
    assert result.dropped == 0


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("id;y\n1;1,234\n2;12\n", "y", "line 2 has '1,234'.*--decimal"),
        ("id;y\n1;12\n2;1.234\n", "y", "line 3 has '1.234'.*--decimal"),
        ("id;y\n1;0,5\n2;1.234\n", "y", "line 3 has '1.234'.*--decimal"),
        ("w\ty\n0,5\t1.234\n", "y", "line 2 has '1.234'.*--decimal"),
        ('id,y\n1,0.5\n2,"1,234"\n', "y", "line 3 has '1,234'.*--decimal"),
        ("id;y\n1;0.5\n2;0,5\n", "y", "line 2 has '0.5' but line 3 has '0,5'"),
        *(("0,5\n1,25\n", column, "columns or mark decimals.*--decimal") for column in (None, 1)),
        ("168,8 m\n174,4 f\n", 1, "columns or mark decimals"),
        ("town note y\na  32\nb x 87\nc x 56\n", 3, "line 2 does not have"),
        ('id,y\n1,2\n2,"3"4\n', "y", "line 3 is never closed, or misplaced"),
        ("y,y\n1,2\n", "y", "both column 1 .* column 2"),
        ("id,y\n1,2\n2,3\nTotal,5\n", "y", r"totals row \(first on line 4"),
        ("1\n2\n3\n4\n5\n6.5\n21.5\n", None, r"totals row \(first on line 7"),
        ("id,y\n1,0,5\n2,3\n", "y", "line 2 .*'1,0,5'.*--delimiter"),
        ("id,y\n1,0,5\n2,3,5\n", "y", "line 2 .*'1,0,5'"),
        ("id,y,w\n1,2,3\n4,5\n", "y", "line 3 .*'4,5'"),
        ('id,y\n1,2\n"3,4\n5,6\n', "y", "line 3 is never closed"),
        ("id,y\n1,2\n", "z", "no column is named 'z'; line 1 has 'id', 'y'"),
        ("id,y\n1,2\n", None, "2 columns.*--column"),
        ("id,y\n1,2\n", 0, "from 1 to 2"),
        ("0.5\n2\n", "y", "leave --column out"),
        ("y\nabout 2\n0.5\n", None, "line 2 has 'about 2'.*--column"),
        ("1,lost\n2,0.5\n", 2, "line 1: 'lost'"),
        ("$2\n0.5\n", None, "1 text value"),
        ('""\n0.5\n', None, "1 blank"),
        ("NA\n0.5\n", None, "line 1: 'NA'"),
        ("y\n1.2.3\n0.5\n", None, "line 2: '1.2.3'"),
        ('y\n""\n0.5\n', None, "1 blank"),
        ("y\n2024_01\n0.5\n", "y", "1 text value"),
        ("y\n0\n", "y", "no positive numbers, only 1 zero"),
        ("id,y\n", "y", "no data"),
        ("\n", None, "empty"),
        (b"name,y\nJos\xe9,1\n", "y", "not utf-8 text.*--encoding"),
        ("1 171.1\n7 165.3\n", None, "columns or mark thousands.*--delimiter"),
        ("x\n3 171.1\n7 165.3\n", "x", "columns or mark thousands"),
        ("country,2020\na,0.5\nb,2\n", 2, "year in the header.*--column 2020"),
        ("id,y\n1,3,5\n2,4,5\n", 2, "line 2 .*'1,3,5'"),
        ("a  y  w\n1  2  3\n2     3\n3  2  3\n", "y", "line 3 does not have"),
        ("id,y\n1,2\n2,3\nTotal,5\n\n\n\n\n\n\n", "y", "totals row"),
        ("y\nTRUE\nFALSE\n", "y", "2 text values"),
    ],
)
def test_doubtful_files_are_refused_with_the_cause(read, text, column, message):
    with pytest.raises(ValueError, match=message) as caught:
        read(text, column)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "column", "options", "expected"),
    [
        ("id;y\n1;1,234\n", "y", {"decimal": ","}, [1.234]),
        ("id;y\n1;1,234\n", "y", {"decimal": "."}, [1234]),
        ("id;y\n1;1.234\n", "y", {"decimal": ","}, [1234]),
        ("id;y\n1;1,234\n2;0,125\n", "y", {}, [1.234, 0.125]),
        ("id,y\n1,1.234\n", "y", {}, [1.234]),
        ("0,5\n1,25\n", None, {"decimal": ","}, [0.5, 1.25]),
        ('"x"\n"1" 171.1\n"2" 165.3\n', None, {}, [171.1, 165.3]),
        ("x\n1 171.1\n2 165.3\n3 180.2\n", "x", {}, [171.1, 165.3, 180.2]),
        ("1 171.1\n7 165.3\n", None, {"delimiter": "tab"}, [1171.1, 7165.3]),
        ('"x"\n"1" 171.1\n"2" NA\n', "x", {"drop_invalid": True}, [171.1]),
        (",id,y\n0,1,2\n1,2,76\n2,3,10\n", 3, {}, [2, 76, 10]),
        ("1,2,3\n2,7,1\n3,5,9\n", 2, {}, [2, 7, 5]),
        ("3,17\n5,20\n", 2, {}, [17, 20]),
        ("a,2020\nb,1875\n", 2, {}, [2020, 1875]),
        ("id y\n1 2.5\n", "y", {"delimiter": " "}, [2.5]),
        ("é\n2.5\n".encode("utf-16"), "É", {"encoding": "utf-16"}, [2.5]),
    ],
)
def test_options_or_other_cells_settle_the_reading(read, text, column, options, expected):
    assert read(text, column, **options).values.tolist() == expected


@pytest.mark.parametrize("option", [{"decimal": ";"}, {"delimiter": "::"}, {"encoding": "nope"}])
def test_bad_options_are_named(read, option):
    with pytest.raises(ValueError, match=f"--{next(iter(option))}"):
        read("1\n", **option)


def test_invalid_entries_are_counted_by_physical_line_and_dropped_on_request(read):
    text = 'Title\n\nid,y\n"a\nb",2\n\nc,0\nd,\ne,-1\nf,n/a\ng,inf\nh,0.0\ni,NaN\nj,3\n'
    with pytest.raises(ValueError, match=r"2 zeros \(first on line 7.*--drop-invalid"):
        read(text, "y")
    result = read(text, "y", drop_invalid=True)
    assert result.values.tolist() == [2, 3]
    assert result.dropped == 7
    assert result.notes == [
        "Dropped 1 blank (first on line 8: '').",
        "Dropped 1 text value (first on line 10: 'n/a').",
        "Dropped 2 zeros (first on line 7: '0').",
        "Dropped 2 non-finite values (first on line 11: 'inf').",
        "Dropped 1 negative value (first on line 9: '-1').",
        "Skipped 1 empty row.",
    ]


@pytest.mark.parametrize("mark", ".,")
def test_doubles_survive_the_round_trip(read, mark):
    values = np.random.default_rng(0).lognormal(0, 30, 2000).tolist()
    text = "y\n" + "\n".join(map(repr, values)).replace(".", mark)
    assert read(text, "y").values.tolist() == values


@pytest.mark.parametrize(
    ("late", "outcome"),
    [
        ("7;0,25;a", 0.25),
        ("7;1.234,5;a", 1234.5),
        ("7;0.25;", 0.25),
        ("7;1.234;a", "line 1002 has '1.234'"),
        ("7;2", "line 1002 does not have"),
        ("7;2;5;a", "line 1002 does not have"),
        ("7;2;5;5;5;a", "line 1002 does not have"),
        ("7;lost;a", "line 1002: 'lost'"),
        ('7;2;"a', "line 1002 is never closed"),
    ],
)
@pytest.mark.parametrize("chunk_rows", [1000, 1500])
def test_rows_far_below_the_first_are_held_to_the_same_rules(
    read, monkeypatch, late, outcome, chunk_rows
):
    monkeypatch.setattr(reading, "_CHUNK_CELLS", 3 * (chunk_rows - 1))
    text = "id;y;w\n" + "1;3;a\n" * 1000 + late + "\n1;3;a\n"
    if isinstance(outcome, str):
        with pytest.raises(ValueError, match=outcome):
            read(text, "y")
    else:
        assert read(text, "y").values.tolist() == [3] * 1000 + [outcome, 3]


@pytest.mark.parametrize("last", ["4", '"4,000.5"'])  # read by pandas, and as text
def test_blanks_do_not_split_a_group(read, last):
    text = f"y,g\n1.5,a b\n2,a\xa0b \n3,c\n{last},a  b\n"
    assert read(text, "y", groups="g").groups.tolist() == ["a b", "a b", "c", "a b"]


def test_a_compressed_file(tmp_path):
    path, packed = tmp_path / "y.csv.gz", gzip.compress(b"y\n0.5\n1234.25\n\n12\n")
    path.write_bytes(packed)
    assert read_column(path).values.tolist() == VALUES
    path.write_bytes(packed[:-12])
    with pytest.raises(ValueError, match="ended before"):
        read_column(path)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Y\n0.5\n1234.25\n12\n")))
    result = read_column("-")
    assert (result.name, result.values.tolist()) == ("Y", VALUES)


@pytest.mark.parametrize(
    ("array", "column"),
    [
        (np.array(VALUES), None),
        (np.array(VALUES, dtype=">f4")[:, None], None),
        (np.column_stack([[1, 2, 3], VALUES]), 2),
        (np.rec.fromarrays([[1, 2, 3], VALUES], names="id,y"), "y"),
    ],
)
def test_arrays(tmp_path, array, column):
    np.save(tmp_path / "y.npy", array)
    assert read_column(tmp_path / "y.npy", column).values.tolist() == VALUES


def test_an_array_of_doubles_is_mapped_not_copied(tmp_path):
    np.save(tmp_path / "y.npy", VALUES)
    assert not read_column(tmp_path / "y.npy").values.flags.writeable


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([1, None]), "pickles"),
        (np.array([1j]), "complex128"),
        (np.ones((3, 2)), "--column-number"),
        (np.array([]), "no positive numbers"),
        (np.array([1, np.nan, 0]), "1 zero (first on row 3: '0.0'), 1 non-finite value"),
    ],
)
def test_unusable_arrays(tmp_path, array, message):
    np.save(tmp_path / "y.npy", array)
    with pytest.raises(ValueError, match=re.escape(message)):
        read_column(tmp_path / "y.npy")
