"""Clock times and timestamps in tables, and Excel workbooks."""

import datetime as dt

import numpy as np
import openpyxl
import pandas as pd
import pytest

from codegen import harness
from codegen.harness.tables import read_table
from derive import Error


@pytest.fixture
def read(tmp_path):
    def read(cells, header="t", origins=None):
        (path := tmp_path / "data.csv").write_text(f"{header};u\n" + "".join(f"{c};1\n" for c in cells.split("|")))
        return read_table(path, ["t"], origins=origins)

    return read


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        ("00:05:00|1:00:00.25|13:00:00,5", [300, 3600.25, 46800.5]),
        ("00:00:00|00:10:00|23:00:00|25:00:00", [0, 600, 82800, 90000]),
        ("09:30|09:45", [34200, 35100]),
        ("05:30.5|06:00", [330.5, 360]),
        ("12:30:00 AM|11:00:00 am|12:30:00 PM|1:00:00 p.m.", [1800, 39600, 45000, 46800]),
        ("23:59:00|00:00:00|00:01:00", [86340, 86400, 86460]),
        ("00:01:00|23:59:00|00:00:00|23:58:00", [86460, 86340, 86400, 86280]),
        ("12:00|20:00|04:00|12:00|20:00|04:00", [43200 + 28800 * k for k in range(6)]),
        ("0 days 00:05:00|1 days 00:00:01", [300, 86401]),
        ("23:00|10:00|01:00", [82800, 36000, 3600]),
        ("-00:00:05|00:00:05", [-5, 5]),
        ("2024-02-28 23:59:59.5|2024-03-01T00:00|2024-03-02", [0, 86400.5, 172800.5]),
        ("2024-03-31T01:30:00+01:00|2024-03-31T03:30:00+0200|2024-03-31T02:00Z", [0, 3600, 5400]),
        ("01/02/2024 10:00|01/02/2024 11:00", [0, 3600]),
        ("12/02/2024 23:00|13/02/2024 01:00", [0, 7200]),
        ("2/12/24 11:00 PM|2/13/24 1:00 AM", [0, 7200]),
        ("01.02.2024 10:00:00|02.02.2024 10:00:00", [0, 86400]),
        ("29-Feb-2024 12:00:00|01-Mar-2024 12:00:00", [0, 86400]),
        ("Mar 1, 2024|April 1, 2024", [0, 31 * 86400]),
    ],
)
def test_times_are_seconds(read, cells, seconds):
    table = read(cells)
    assert table["t"].tolist() == seconds and "seconds since" in table.notes[0]


def test_the_header_settles_minutes_and_seconds(read):
    assert read("05:30|45:00", "t [mm:ss]")["t"].tolist() == [330, 2700]


def test_a_column_of_dates_belongs_to_the_clock_times(read):
    table = read("2024-03-01;09:00|;10:00|2024-03-03;09:00", "Date;Time")
    assert table["t"].tolist() == [0, 3600, 172800]
    with pytest.raises(Error, match="its day is in the column 'Day'"):
        read("1;09:00|2;10:00", "Day;Time")
    with pytest.raises(Error, match="'Date' .* holds no dates"):
        read("20240331|20240401", "Date")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("01/02/2024 10:00|02/02/2024 10:00", "line 3 .* 02/02/2024, which may start with the day or the month"),
        ("24/03/13|24/03/14", "line 3 .* day or the year"),
        ("13/02/2024|02/14/2024", "line 3 .* no date"),
        ("2024-03-01 10:00Z|2024-03-01 11:00", "line 3 .* time zone"),
        ("2024-03-01 10:00|45352.5", "line 3 .* not a date"),
        ("10:00:00|10:61:00", "line 3 .* not a time"),
        ("15:00|30:00", "line 3 .* hours or minutes"),
        ("19:59|20:00|1:00:00", "line 3 .* hours or minutes"),
        ("08:00|09:00|16:00|17:00|22:00|08:00|09:00", "line 7 .* same day or the next"),
    ],
)
def test_doubtful_times_are_refused(read, cells, message):
    with pytest.raises(Error, match=message):
        read(cells)


@pytest.mark.parametrize(
    ("fitted", "asked", "seconds"),
    [
        ("2024-03-01 10:00|2024-03-01 11:00", "2024-03-02 10:00|1 Mar 2024 09:00", [86400, -3600]),
        ("01/02/2024 10:00|01/02/2024 11:00", "01/02/2024 10:30", [1800]),
        ("2024-03-01 10:00|2024-03-01 11:00", "5|6", [5, 6]),
        ("23:00|01:00", "00:30|22:00", [88200, 79200]),
        ("01/02/2024 10:00|01/02/2024 11:00", "2024-02-01 10:30", None),
        ("2024-03-01 10:00|2024-03-01 11:00", "10:30", None),
        ("10:00|11:00", "2024-03-01 10:30", None),
    ],
)
def test_points_count_from_the_origin_of_the_data(read, fitted, asked, seconds):
    origins = read(fitted).origins
    if seconds is None:
        with pytest.raises(Error, match="t in line 2"):
            read(asked, origins=origins)
    else:
        assert read(asked, origins=origins)["t"].tolist() == seconds


def test_fit_and_solve_on_a_frame_of_timestamps():
    stamps = pd.date_range("2024-03-31 01:59:50", periods=20, freq="s", tz="Europe/Berlin")
    frame = pd.DataFrame({"u": np.exp(-np.arange(20) / 10)}, stamps.rename("time"))
    problem = {"equation": "u_t + u/10", "domain": {"t": [0, 19]}, "data": frame}
    for fit in (harness.fit(problem["equation"], frame), harness.solve(problem)):
        assert any("since the first row" in note for note in fit.report.notes)
        for points in (frame[15:], stamps[15:], list(stamps[15:])):
            assert fit.predict(points)[:, 0] == pytest.approx(frame["u"][15:].to_numpy(), rel=1e-5)


@pytest.fixture
def workbook(tmp_path):
    def workbook(*sheets):
        book = openpyxl.Workbook()
        for rows in sheets:
            sheet = book.create_sheet()
            for row in rows:
                sheet.append(row)
        book.save(path := tmp_path / "data.xlsx")
        return read_table(path, ["t"], {"u": "u"}.get)

    return workbook


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        ([900, 1.125, "2.5"], [900, 1.125, 2.5]),
        ([dt.time(0), dt.time(1, 0, 0, 250_000), dt.datetime(1900, 1, 1, 1)], [0, 3600.25, 90000]),
        ([dt.timedelta(0), dt.timedelta(seconds=59.5), dt.timedelta(hours=49)], [0, 59.5, 176400]),
        ([dt.datetime(2024, 3, 1, 23), dt.datetime(2024, 3, 2), dt.date(2024, 3, 3)], [0, 3600, 90000]),
    ],
)
def test_a_workbook_as_people_keep_it(workbook, cells, seconds):
    rows = [[None, cell, value] for cell, value in zip(cells, [1.234, "#N/A", 7], strict=True)]
    table = workbook(
        [["Notes on u"]], [["Run 7"], [], [None, "Time", "u"], [None, "s", "K"], *rows, ["Total", None, 8]]
    )
    np.testing.assert_array_equal([table["t"], table["u"]], [seconds, [1.234, np.nan, 7]])
    assert any("'Total' in row 8 of sheet" in note for note in table.notes) and "u in K" in table.notes[-2]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ([[["t", "u"], [1, 2], [2, "#DIV/0!"]]], "u in row 3 .* '#DIV/0!'"),
        ([[["t", "u"], [1, 2]], [["t", "u"], [3, 4]]], "two sheets"),
        ([[["a", "b"], [1, 2]]], "no column t; its columns are: 'a', 'b'"),
        ([[["t", "u"]]], "no rows"),
        ([], "is empty"),
    ],
)
def test_workbooks_that_are_refused(workbook, sheets, message):
    with pytest.raises(Error, match=message):
        workbook(*sheets)


def test_a_text_file_that_is_named_as_a_workbook(tmp_path):
    (path := tmp_path / "data.xlsx").write_text("t,u\n1,2\n")
    with pytest.raises(Error, match="is no workbook"):
        read_table(path, ["t"])
