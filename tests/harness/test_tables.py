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
        *("x [µm]\tt\tu\r\n0.1\t1\t-1234.5\r\n0.25\t0.002\t3".encode(e) for e in ("utf-16", "utf-16-be", "latin-1")),
        "| x | t | u |\n|---|--:|---|\n| 0.1 | 1 | -1234.5 |\n| 0.25 | 0.002 | 3 |\n",
        "X,TIME,U\n0.1,1,-1234.5\n0.25,0.002,3\n",
        "by,x,t,u\nMax,0.1,1,-1234.5\nMax,0.25,0.002,3\nSource: the lab\n",
        "kind,x,t,u\nmean,0.1,1,-1234.5\nmean,0.25,0.002,3\n",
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
        (b"\xd0\xcf\x11\xe0" + bytes(60), "not a text file"),
        ("x;t;u\n1;900;5\n2;1.200;6\n", "t in line 3 .* 1200 or 1.200"),
        ("x;t;u\n1;900;5\n2;1,200;6\n", "t in line 3 .* 1200 or 1.200"),
        ("x;t;u\n1;1.100;5\n2;1.234;6\n", "t in line 2 .* 1100 or 1.100"),
        ("x\tt\tu\n1\t50\t5\n2\t1.234\t6\n", "t in line 3 .* 1234 or 1.234"),
        ("x,t,u\n0.5,900,0.25\n2,1.200,6\n", "t in line 3 .* 1200 or 1.200"),
        ("x;t;u\n0,5;900;0,25\n2;1,200;6\n", "t in line 3 .* 1200 or 1.200"),
        ("x t u p\n0.1 1 5 7\n0.25 2 8\n", "line 3 .*'0.25 2 8'.* write NaN"),
        ("run x t u\nA 0.1 1 5\nrun 2 0.25 2 8\n", "line 3 .*'run 2 0.25 2 8'"),
        ("x,t,u [m],u_std [mm]\n1,2,3,4\n", "u in m, but its deviation in mm"),
    ],
)
def test_refusals_name_the_place(read, text, message):
    with pytest.raises(Error, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "x,t,u\n0,900,1.25\n1,1.125,0.5\n",
        "x;t;u\n0;900;0,5\n1;1,125;2\n",
        "x,t,u\n0,900.000,2\n1,1.125,3\n",
    ],
)
def test_three_decimals_are_read_where_the_table_shows_its_mark(read, text):
    assert read(text)["t"].tolist() == [900, 1.125]


@pytest.mark.parametrize("separator", ",\t ")
def test_a_round_value_among_three_decimals_is_no_sign_of_thousands(read, separator):
    assert read("t,u\n0,100\n1,95.123\n2,90.484".replace(",", separator), ["t"])["u"].tolist() == [100, 95.123, 90.484]
    with pytest.raises(Error, match="may mean 1123 or"):
        read("t,u\n0,900\n1,1.123\n2,1.484".replace(",", separator), ["t"])


@pytest.mark.parametrize(
    "text",
    [
        "x    t    u    p\n1    2         9\n3    4    5    9\n",
        "  x    t    u    p\n1.0    2         9\n3.0    4  5.0     \n",
        "id     x  t  u\nrun 1  1  2\nrun 2  3  4  5\n",
        "run name  x [m]  t [s]  u  note\nfirst 1   1      2         door open\nsecond    3      4      5\n",
        "   x  t    u\n0  1  2  NaN\n1  3  4  5.0\n",
        "# x   t   u   p\n  1   2       9\n  3   4   5   9\n",
        "x\t\tt\tu\tp\n1\t\t2\t\t9\n3.00000000\t4\t5\t9\n",
        'id x t u\n"run 1" 1 2 NA\n"b" 3 4 5\n',
        "x  t  u\n-- -- ---\n1  2\n3  4  5\n",
    ],
)
def test_aligned_tables_are_read_by_position(read, text):
    table = read(text)
    np.testing.assert_array_equal([table[name] for name in "xtu"], [[1, 3], [2, 4], [np.nan, 5]])


def test_random_aligned_tables_are_never_misread(read):
    generator, count = np.random.default_rng(0), 0
    for _ in range(150):
        rows = int(generator.integers(2, 6))
        meant = {name: generator.integers(1, 10 ** generator.integers(1, 5), rows) / 4 for name in ("x", "t", "u", "p")}
        for name in "up":
            meant[name][1:][generator.random(rows - 1) < 0.3] = np.nan
        cells = {name: ["" if np.isnan(v) else f"{v:g}" for v in values] for name, values in meant.items()}
        cells[generator.choice(["id", "run name"])] = list(generator.choice(["a", "run 1", "7 b", "1 2", ""], rows))
        gap, columns = " " * generator.integers(1, 4), []
        for name in generator.permutation(list(cells)):
            pad = generator.choice([str.ljust, str.rjust])
            columns.append([pad(cell, max(map(len, [name, *cells[name]]))) for cell in [name, *cells[name]]])
        text = "\n".join(gap.join(row) for row in zip(*columns, strict=True))
        try:
            table = read(text)
        except Error:
            assert gap == " ", text
            continue
        np.testing.assert_array_equal([table[name] for name in "xtu"], [meant[name] for name in "xtu"], text)
        count += 1
    assert count > 100


ROWS = "run,x,t,u\nA,1,10,0.5\nA,2,20,0.25\n{}B,3,35,0.75\nB,5,40,1.5\n{}"


@pytest.mark.parametrize(
    ("inside", "below"),
    [
        ("", "Total,11,105,3\n"),
        ("", "\nMean,2.75,26.25,0.75\nStd. dev.,1.7,13.8,0.5\nMin,1,10,0.25\nMax,5,40,1.5\n"),
        ("", "Grand total:,,,3\n"),
        ("", ",SUM,,3 kg\n"),
        ("", "Mittelwert,2.75,26.25,0.75\n"),
        ("Subtotal,3,30,0.75\n", "Subtotal,8,75,2.25\n"),
    ],
)
def test_summary_rows_are_skipped_with_a_note(read, inside, below):
    table = read(ROWS.format(inside, below))
    assert as_lists(table) == as_lists(read(ROWS.format("", "")))
    assert "is no measurement" in table.notes[0] and " in line " in table.notes[0]


@pytest.mark.parametrize(
    ("inside", "below", "message"),
    [
        ("", ",11,105,3\n", "x in line 6 .* is 11, and the row is the sum"),
        ("", "Yhteensä,11,105,3\n", "line 6 .* sum"),
        ("", "B,2.75,26.25,0.75\n", "line 6 .* mean"),
        ("A total,3,30,0.75\n", "", "line 4 .* 'A total'"),
    ],
)
def test_likely_summaries_are_refused(read, inside, below, message):
    with pytest.raises(Error, match=message):
        read(ROWS.format(inside, below))


@pytest.mark.parametrize("remarks", [("soma", "a", "b", "c"), ("", "max", "", "min"), ("", "media change", "", "---")])
def test_a_remark_on_a_row_in_step_with_the_others_is_no_summary(read, remarks):
    table = read("t,u,remark\n" + "".join(f"{t},{t * t},{remark}\n" for t, remark in enumerate(remarks)), ["t"])
    assert as_lists(table) == {"t": [0, 1, 2, 3], "u": [0, 1, 4, 9]} and not table.notes


def test_a_total_in_the_index_of_a_frame():
    frame = pd.DataFrame(MEANT)
    frame.loc["Total"] = frame.sum()
    assert as_lists(read_table(frame, ["x", "t"], optional)) == MEANT


@pytest.mark.parametrize(
    ("headers", "meant"),
    [
        ("T,U", {"t": 0, "u": 1}),
        ("T [s],u", {"t": 0, "u": 1}),
        ("T,Time,u", {"t": 1, "u": 2}),
        ("t [°C],time [s],u", {"t": 1, "u": 2}),
        ("t (min),u (min),u (mean)", {"t": 0, "u": 2}),
        ("t,u (std)", {"t": 0, "u_std": 1}),
        ("t,u [σ],u", {"t": 0, "u_std": 1, "u": 2}),
        ("t,u (Std. Dev.) [m],u (error),u (2σ),u (std_err),u (model)", {"t": 0, "u_std": 1}),
        ("t (s ±0.1),u (bar abs),u (±),theta (V rms)", {"t": 0, "u": 1, "theta": 3}),
        ("t,u [°C],u_std [K]", {"t": 0, "u": 1, "u_std": 2}),
        ("t,Θ (rad)", {"t": 0, "theta": 1}),
        ("t,$\\vartheta$", {"t": 0, "theta": 1}),
        ("T,u", None),
        ("T [K],U", None),
        ("Zeit [s],T,U", None),
    ],
)
def test_which_column_is_which(headers, meant):
    def wanted(header):
        return header if header in ("u", "u_std", "theta") else None

    data = {header: [k] for k, header in enumerate(headers.split(","))}
    if meant is None:
        with pytest.raises(Error, match="may be a temperature; if it is the time, rename it to t"):
            read_table(data, ["t"], wanted)
    else:
        assert as_lists(read_table(data, ["t"], wanted)) == {name: [k] for name, k in meant.items()}


@pytest.mark.parametrize(
    "text",
    ["x [mm],t (ms),u / °C\n1,2,3", "x,t,u\nmm,[ms],°C\n1,2,3", "x [mm]  t in ms  u (°C)\n1       2        3"],
)
def test_units_are_noted(read, text):
    assert "x in mm, t in ms, u in °C; nothing is converted" in read(text).notes[-1]


def test_a_column_that_is_passed_over_is_noted(read):
    assert read("x,t,u,θ (rms)\n1,2,3,4").notes == ("the column 'θ (rms)' is not theta itself, and was not read",)


def test_arguments_are_no_units(read):
    assert read("x,t,u(x,t)\n1,2,3").notes == ()


@pytest.mark.parametrize("limit", ["delimited.MOST_BYTES", "sheets.MOST_CELLS", "sheets.MOST_COLUMNS"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(f"codegen.harness.tables.{limit}", 2)
    with pytest.raises(Error, match="over the limit"):
        read("x,t,u\n1,2,3")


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
        ({"x": [1, 2], "u": pd.date_range("2020", periods=2)}, "u at index 0 .* not a number"),
        ({"x": [True, False]}, "not a number"),
        ({"x": []}, "no rows"),
        (np.zeros((3, 2)), "name its columns"),
        ("no/such.csv", "cannot read"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(Error, match=message):
        read_table(data, ["x"], optional)
