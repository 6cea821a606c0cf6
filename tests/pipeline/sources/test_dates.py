import pytest

from pipeline.core.errors import UserError
from pipeline.sources.options import ImportOptions
from tests.factories.photos import to_epoch_seconds
from tests.helpers.importing import clean_columns


def parse_dates(**columns):
    return clean_columns(**columns).photos.select("taken", "has_time").rows()


@pytest.mark.parametrize(
    "text",
    [
        "2010-06-27 21:58:00",
        "2010-06-27 21:58:00.0",
        "2010-06-27T21:58:00+02:00",
        "2010-06-27T19:58Z",
        "2010-06-27T19:58:00Z",
        "2010-06-27 19:58:00 UTC",
        "2010-06-27 19:58:00.000+00:00",
        "2010-06-27 19:58:00+00",
        "20100627T195800Z",
        "Sun Jun 27 2010 21:58:00 GMT+0200 (Central European Summer Time)",
        "2010-06-27 오후 9:58:00",
        "2010. 6. 27. 오후 9:58",
        "2010년 6월 27일 오후 9시 58분",
        "2010/6/27 下午9:58",
        "2010年6月27日 21時58分",
        "27/06/2010 9:58 p. m.",
        "27/06/2010 9.58 pm",
        "2010:06:27 21:58:00",
        "2010/6/27 21:58",
        "20100627215800",
        "27/06/2010 21:58",
        "27.6.2010 21.58",
        "2010-06-27 21.58.00",
        "6/27/2010 9:58 PM",
        "June 27th, 2010 at 9:58 p.m.",
        "Sun, 27 Jun 2010 19:58:00 GMT",
        "Sun Jun 27 19:58:00 +0000 2010",
        "27-Jun-10 21:58",
        "mar. 27 juin 2010 21h58",
        "27 de junio de 2010, 21:58",
        "1277668680",
        "1277668680000",
        "1277668680000000000",
        "40356.915277778",
    ],
)
def test_datetime_formats_are_parsed(text):
    assert parse_dates(taken=[text]) == [(to_epoch_seconds("2010-06-27 21:58"), True)]


@pytest.mark.parametrize("text", ["2010-06-27", "2010-06-27 00:00:00", "20100627", "27 June 2010"])
def test_date_without_time_clears_has_time(text):
    assert parse_dates(taken=[text]) == [(to_epoch_seconds("2010-06-27"), False)]


def test_twelve_hour_noon_and_midnight_are_parsed():
    parsed = parse_dates(taken=["2010-06-27 12:05 AM", "2010-06-27 12:05 PM"])
    assert parsed == [
        (to_epoch_seconds("2010-06-27 00:05"), True),
        (to_epoch_seconds("2010-06-27 12:05"), True),
    ]


def test_date_parts_in_separate_columns_are_combined():
    expected = [(to_epoch_seconds("2015-11-24 18:46"), True)]
    assert (
        parse_dates(year=["2015"], month=["11"], day=["24"], hour=["18"], minute=["46"]) == expected
    )
    assert parse_dates(taken=["2015-11-24"], clock=["18:46"]) == expected


def test_approximate_flickr_dates_clear_has_time():
    parsed = parse_dates(
        taken=["2010-06-01 10:00:00"] * 3, granularity=["4", "6", "0"], date_unknown=["0", "0", "1"]
    )
    assert parsed == [(to_epoch_seconds("2010-06-01 10:00"), False), (None, False), parsed[0]]


def test_invalid_date_keeps_photo_without_date():
    text = ["0000-00-00 00:00:00", "0", "9999-01-01 10:00:00", "2010-02-30", "soon"]
    result = clean_columns(taken=text)
    assert result.photos["taken"].to_list() == [None] * 5
    assert result.unparsed_dates.to_list() == text[2:]


def test_unambiguous_date_determines_day_month_order():
    assert parse_dates(taken=["01/02/2024", "13/02/2024"])[0][0] == to_epoch_seconds("2024-02-01")
    assert parse_dates(taken=["01/02/2024", "02/13/2024"])[0][0] == to_epoch_seconds("2024-01-02")


@pytest.mark.parametrize("taken", [["01/02/2024"], ["01/02/2024", "13/02/2024", "02/13/2024"]])
def test_ambiguous_day_month_order_requires_option(taken):
    with pytest.raises(UserError, match=r"01/02/2024.*--day-first or --month-first"):
        parse_dates(taken=taken)
    assert parse_dates(taken=taken, options=ImportOptions(day_first=False))[0][
        0
    ] == to_epoch_seconds("2024-01-02")


@pytest.mark.parametrize(
    "text", ["2010-06-27 3:12 ບ່າຍ", "2010-06-27 1512", "27 June 2010 3 o'clock", "2010-06-27 3:75"]
)
def test_partly_understood_time_is_dropped_and_reported(text):
    result = clean_columns(taken=[text])
    assert result.photos["taken", "has_time"].rows() == [(to_epoch_seconds("2010-06-27"), False)]
    assert result.unparsed_dates.to_list() == [text]


def test_future_date_is_dropped_and_reported():
    result = clean_columns(taken=["2093-02-03 10:11:12"])
    assert (result.photos["taken"][0], len(result.unparsed_dates)) == (None, 1)
