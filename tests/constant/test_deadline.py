import pytest

from derive.deadline import OutOfTime, time_limit


def spin():
    while True:
        try:
            sum(range(1000))
        except Exception:  # noqa: S112
            continue


def test_the_limit_that_ran_out_is_the_one_that_reports():
    with pytest.raises(OutOfTime, match="0.05 s"), time_limit(0.05), time_limit(60):
        spin()
