import numpy as np
import pandas as pd
import pytest

from codegen.harness.tables import read_table
from derive import Error

MEANT = {"x": [0.1, 0.25], "t": [1.0, 2e-3], "u": [-1234.5, 3.0]}


def optional(header):
    return header if header in ("u", "T", "u_x", "u_std", "theta") else None


@pytest.fixture
def read(tmp_path):
    def read(text, required=("x", "t")):
        (path := tmp_path / "data.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_table(path, required, optional)

    return read


def as_lists(table):
    return {name: values.tolist() for name, values in table.items()}


@pytest.mark.parametrize(
    "text",
    [
        "x,t,u\n0.1,1,-1234.5\n0.25,2e-3,3",
        "\ufeffx;t;u\r\n0,1;1;-1234,5\r\n0,25;2,0E-03;3\r\n",
        "sep=;\nx;t;u\n0,1;1;-1.234,5\n0,25;0,002;3\n;;\n",
        "x\tt\tu\n0,1\t1\t−1 234,5\n0,25\t0,002\t3\n",
        'x,t,u\n"0,1",1,"-1234,5"\n"0,25","0,002",3\n',
        'x,t,u\n0.1,1,"-1,234.5"\n0.25,0.002,3\n',
        "# x t u\n1.0e-01 1.0e+00 -1.2345D+03\n  0.25   0.002  3 \n# end\n",
        "x [m]  t [s]  u [K]\n0.1 1 -1234.5\n0.25 0.002 3\n",
        'Run 7, x and t in SI\nt,5\n\n X [m] , Time (s),U / K,note\n0.1, 1, -1234.5,a\n\n  \n0.25,0.002,3,"b,\nc"\n',
        "x,t,u(x,t)\nm,s,1/s\n0.1,1,-1234.5,\n0.25,0.002,3,\n",
        "u,,t,x,U\r-1234.5,0,1,0.1,9\r3,1,0.002,0.25,9\r",
        "x,t,u [°C]\n0.1,1,-1234.5\n0.25,0.002,3".encode("cp1252"),
    ],
)
def test_files_as_people_save_them(read, text):
    assert as_lists(read(text)) == MEANT


def test_every_digit_is_kept(read):
    values = np.random.default_rng(0).normal(size=200) * 1e-4
    assert read("x\n" + "\n".join(f"{value:.25f}" for value in values), ["x"])["x"].tolist() == values.tolist()


def test_one_column_may_have_decimal_commas(read):
    assert as_lists(read("x\n0,5\n1,25\n", ["x"])) == {"x": [0.5, 1.25]}


def test_letter_case_counts_where_it_tells_columns_apart(read):
    assert as_lists(read("T,t,X,θ,du/dx,U std\n1,2,3,4,5,6\n")) == {
        "x": [3], "t": [2], "T": [1], "theta": [4], "u_x": [5], "u_std": [6],
    }  # fmt: skip


def test_complex_values_and_empty_cells(read):
    table = read("x,t,u\n0,0,1+2i\n1,0,(3-0.5j)\n2,0,n/a\n3,0,1 - 2 i\n4,0,7\n")
    np.testing.assert_array_equal(table["u"], [1 + 2j, 3 - 0.5j, np.nan, 1 - 2j, 7])
    assert table.notes == ("u is empty in 1 of 5 rows",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\nx;depth;u\n1;2;3\n", "no column t; its columns are: 'x', 'depth', 'u'"),
        ("x,T\n1,2\n", "no column t"),
        ("1,2,3\n4,5,6\n", "no column x, t"),
        ("x,t,u,u\n1,2,3,4\n", "two columns for u"),
        ("Title\n\nx,t,u\n1,2,3\n\n1,2,oops\n", "u in line 6 .* 'oops'"),
        ('x,t,note\n1,2,"a\nb"\n1,,c\n', "t in line 4 .* empty"),
        ("x,t,u\n1,2,3\n#DIV/0!,2,3\n", "x in line 3"),
        ("x,t,u\n1,2,3\n1,2,1_0\n", "u in line 3"),
        ("x,t,u\n1,2,3\n1,2,inf\n", "line 3 .* infinite"),
        ("x,t,u\n1,2,3\n1+2i,2,3\n", "line 3 .* complex"),
        ("x,t,u\n1,2,3,5\n", "line 2 .* more cells"),
        ("x,t,u\n1,2,3\n0,5,1,5,2,5\n", "line 3 .* more cells"),
        ("x;t;u\n0,5;1;1.234\n", "line 2 .* 1234 or 1.234"),
        ('x,t,u\n0.5,1,"1,234"\n', "line 2 .* 1234 or 1.234"),
        ("x;t;u\n1;1;1,234,567\n1;1;1,234\n", "line 3 .* 1234 or 1.234"),
        ("x;t;u\n1;1;1.234.567\n1;1;1.234\n", "line 3 .* 1234 or 1.234"),
        ("x;t;u\n0,5;1;1.2.3\n", "not a number"),
        ('x,t,u\n1,2,"3\n', "quotation mark"),
        ("1,2,3\nx,t,u\n4,5,6\n", "line 1 .* above the column names"),
        ("x,t,u\n", "no rows"),
        (" \n", "is empty"),
        ("x,t\n1,2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_refusals_name_the_place(read, text, message):
    with pytest.raises(Error, match=message):
        read(text)


def test_frames_and_mappings():
    frame = pd.DataFrame(MEANT | {"label": ["a", "b"]})
    columns = {"X": np.array([[0.1], [0.25]]), "t": ["1", "0,002"], "u": pd.array([-1234.5, 3], dtype="Float64")}
    for data in (MEANT, frame, frame.set_index("t"), frame.to_records(), columns):
        assert as_lists(read_table(data, ["x", "t"], optional)) == MEANT


def test_masked_and_missing_values_are_empty():
    table = read_table({"x": [1, 2], "u": np.ma.array([1, 2], mask=[0, 1]), "T": [None, 3]}, ["x"], optional)
    np.testing.assert_array_equal([table["u"], table["T"]], [[1, np.nan], [np.nan, 3]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": [1, 2], "u": [1]}, "x has 2, u has 1"),
        ({"x": np.zeros((2, 2))}, "shape"),
        ({"x": [1, np.nan], "u": [1, 2]}, "x at index 1"),
        ({"x": pd.date_range("2020", periods=2)}, "dates"),
        ({"x": [True, False]}, "not a number"),
        ({"x": []}, "no rows"),
        (np.zeros((3, 2)), "name its columns"),
        ("no/such.csv", "cannot read"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(Error, match=message):
        read_table(data, ["x"], optional)
