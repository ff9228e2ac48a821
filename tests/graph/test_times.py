import datetime
import pickle
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from skgraphembed import Graph, ProNE
from skgraphembed.graph.times import read_times

OSLO = ZoneInfo("Europe/Oslo")


def path(times):
    return Graph.from_edges([(i, i + 1) for i in range(len(times))], time=times)


@pytest.mark.parametrize(
    "values",
    [
        ["2024-03-01", "2024-03-13 00:00"],
        [" 2024-03-01", "2024-03-13 "],
        ["2024-3-1", "2024-3-13"],
        ["2024/03/01", "2024/03/13"],
        ["20240301", "20240313"],
        ["20240301T000000", "20240313T000000"],
        [20240301, 20240313],
        [20240301.0, 20240313.0],
        ["01/03/2024", "13/03/2024"],
        ["1.3.2024", "13.3.2024"],
        ["3/1/2024 0:00", "3/13/2024 0:00"],
        ["3/1/24 12:00 AM", "3/13/24 12:00 am"],
        ["1 March 2024", "13 March 2024"],
        ["March 1, 2024", "Mar 13, 2024"],
        ["01-MAR-24", "13-MAR-24"],
        ["2024-03-01T01:00+01:00", "2024-03-13T02:00+02:00"],
        ["2024-03-01 00:00:00 UTC", "2024-03-13 00:00:00 UTC"],
        ["Fri Mar 01 01:00:00 +0100 2024", "Wed Mar 13 00:00:00 +0000 2024"],
        ["01/Mar/2024:01:00:00 +0100", "13/Mar/2024:01:00:00 +0100"],
        [datetime.date(2024, 3, 1), datetime.date(2024, 3, 13)],
        np.array(["2024-03-01", "2024-03-13"]),
        np.array(["2024-03-01", "2024-03-13"], "datetime64[D]"),
        pd.Categorical(["2024-03-01", "2024-03-13"]),
        pd.PeriodIndex(["2024-03-01", "2024-03-13"], freq="D"),
        pa.array(["01/03/2024", "13/03/2024"]).dictionary_encode(),
        pa.array([datetime.date(2024, 3, 1), datetime.date(2024, 3, 13)]),
    ],
)
def test_forms_of_dates(values):
    expected = np.array(["2024-03-01", "2024-03-13"], "datetime64[us]")
    assert (read_times(values).values == expected).all()


@pytest.mark.parametrize("values", [["2023-12", "2024-01"], ["12/2023", "01/2024"]])
def test_a_month_is_its_first_day(values):
    assert np.diff(read_times(values).values) == np.timedelta64(31, "D")


@pytest.mark.parametrize(
    "values, expected",
    [
        (["7", "1700000000000000001"], [7, 1700000000000000001]),
        (["1.5", "2e1"], [1.5, 20]),
        ([Decimal("1.5"), Decimal(2)], [1.5, 2]),
        ([2023, 2024], [2023, 2024]),
        ([20240131, 20240132], [20240131, 20240132]),
        (pd.array([1, 2], "Int32"), [1, 2]),
    ],
)
def test_forms_of_numbers(values, expected):
    assert read_times(values).values.tolist() == expected


@pytest.mark.parametrize(
    "values, named",
    [
        (["01/03/2024", "02/03/2024"], "dayfirst"),
        (["1/3/24", "2/3/24"], "dayfirst"),
        (["24-01-16", "24-02-14"], "to_datetime"),
        (["12.2023", "01.2024"], "to_datetime"),
        (["10:00", "11:00"], "Row 0"),
        (["2024-03-01 10:00 EST", "2024-03-02 10:00 EST"], "Row 0"),
        ([True, False], "Row 0"),
        (pd.to_timedelta(["1min", "1h"]), "Row 0"),
        (["0x10", "7"], "Row 0"),
        (["now", "2024-03-01"], "Row 0"),
        (["2024-03-01", "now"], "Row 1"),
        (["13/01/2024", "today"], "Row 1"),
        (["2024-03-01", "2024-03-01", "soon"], "Row 2"),
        (["28/02/2024", "30/02/2024"], "Row 1"),
        (["13/01/2024", "01/13/2024"], "Row [01]"),
        (["2024-03-01", None], "Row 1"),
        (["2024-03-01", ""], "Row 1"),
        ([1, np.nan], "Row 1"),
        ([1, np.inf], "Row 1"),
        (np.array([1, 2**63], np.uint64), "Row 1"),
        (["2024-03-01 10:00", "2024-03-01 10:00+01:00"], "Row 1"),
        (["2024-03-01 10:00+01:00", "2024-03-01 10:00"], "Row 1"),
        ([datetime.datetime(2024, 3, 1, tzinfo=z) for z in (None, OSLO)], "Row 1"),
    ],
)
def test_doubtful_times_are_refused(values, named):
    with pytest.raises(ValueError, match=named):
        path(values)


def test_later_times_are_read_as_the_first_were():
    graph = path(["13/01/2024", "01/03/2024"])
    for same in graph, pickle.loads(pickle.dumps(graph)), Graph.join([graph, graph]):
        assert same.until("02/03/2024").n_edges == 2
    later = read_times(["02/03/2024"], graph.time_reading)
    assert later.values[0] == np.datetime64("2024-03-02")
    assert path([20240130, 20240132]).until(20240131).n_edges == 1
    assert path([20240130, 20240201]).until(20240131).n_edges == 1


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2024-02-29 23:30", periods=2, freq="h", tz="Asia/Tokyo"),
        ["2024-02-29T23:30-03:30", "2024-03-01T00:30-03:30"],
        ["29/02/2024 23:30 +0900", "01/03/2024 00:30 +0900"],
        ["2/29/2024 11:30:00 PM -05:00", "3/1/2024 12:30:00 AM -05:00"],
        ["2024-02-29T23:30:00.5Z", "2024-03-01T00:30Z"],
    ],
)
def test_a_date_is_compared_in_the_zone_of_the_times(times):
    pickled = pickle.dumps(path(times))
    assert not any(word in pickled for word in (b"pytz", b"zoneinfo", b"timezone"))
    graph = pickle.loads(pickled)
    assert graph.until("2024-03-01").edges.time.dt.hour.tolist() == [23]
    assert graph.until("9999-12-31").n_edges == 2


def test_a_stored_zone_object_becomes_its_name():
    graph = path(pd.date_range("2024-03-01", periods=2, tz=OSLO))
    state = graph.__getstate__()
    state["events"] = state["events"] | {"zone": OSLO}
    del state["events"]["reading"]
    opened = Graph.__new__(Graph)
    opened.__setstate__(state)
    assert opened.digest == graph.digest


def test_times_with_and_without_a_zone_never_mix():
    local = path(["2024-03-01 10:00"])
    offsets = path(["2024-03-01T10:00+01:00", "2024-05-01T10:00+02:00"])
    in_oslo = path([datetime.datetime(2024, 3, 1, tzinfo=OSLO)])
    for call, named in [
        (lambda: local.until("2024-04-01T00:00Z"), "2024-04-01T00:00Z"),
        (lambda: offsets.until("2024-04-01"), "2024-04-01"),
        (lambda: in_oslo.until("2024-10-27 02:30"), "2024-10-27 02:30"),
        (
            lambda: Graph.join([in_oslo, path(["2024-03-01T10:00Z"])]).until(
                "2024-04-01"
            ),
            "2024-04-01",
        ),
        (lambda: Graph.join([local, offsets]), None),
    ]:
        with pytest.raises(ValueError, match=named):
            call()
    assert offsets.until("2024-04-01T00:00Z").n_edges == 1


def test_numbers_and_dates_never_mix():
    dated, counted = path(["2024-03-01"]), path([3])
    for call, named in [
        (lambda: dated.until(5), r"\b5\b"),
        (lambda: counted.until("2024-03-01"), "2024-03-01"),
        (lambda: Graph.join([dated, counted]), None),
    ]:
        with pytest.raises(ValueError, match=named):
            call()


def test_nanoseconds_are_exact_beside_far_dates():
    graph = path(["2024-03-01 00:00:00.000000001", "2024-03-01 00:00:00.000000002"])
    assert graph.until("9999-12-31").n_edges == 2
    assert graph.until("1000-01-01").n_edges == 0
    assert graph.until("2024-03-01 00:00:00.000000002").n_edges == 1
    assert path(["9999-12-31"]).until("2024-03-01 00:00:00.000000002").n_edges == 0
    with pytest.raises(ValueError, match="9999"):
        Graph.join([graph, path(["9999-12-31"])])


@pytest.mark.parametrize("dtype", [None, object])
def test_the_hour_that_repeats_in_autumn_is_two_hours(dtype):
    clock = datetime.datetime(2024, 10, 27, 2, 30, tzinfo=OSLO)
    times = pd.Series([clock, clock.replace(fold=1)], dtype=dtype)
    assert np.diff(path(times).events.numeric_times()) == 3600


def test_polars_keeps_its_zone_and_its_text():
    polars = pytest.importorskip("polars")
    times = polars.Series([datetime.datetime(2024, 3, 1)])
    graph = path(times.dt.replace_time_zone("Asia/Tokyo"))
    assert graph.edges.time[0] == pd.Timestamp("2024-03-01", tz="Asia/Tokyo")
    assert path(polars.Series(["2024-03-01"])).digest == path(times).digest


def test_undated_edges_that_are_added_later_are_not_in_the_past():
    model = ProNE(n_components=2).fit(path([5, 6, 7, 9]))
    model.extend([(0, 7)])
    model.extend(Graph.from_edges([(0, 8)], time=[12]))
    model.extend([(0, 9)])
    assert model.graph_.edges.time.tolist() == [5, 6, 7, 9, 9, 12, 12]
