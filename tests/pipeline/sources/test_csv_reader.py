import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.core.errors import UserError
from pipeline.sources import csv_reader
from pipeline.sources.options import ImportOptions
from tests.helpers.importing import read_photo_file

STANDARD_CSV = 'owner,lat,lon,title\nann,45.5,4.25,"Été, enfin"\nbob,46.5,5.25,b\n'


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, file_encoding="utf-8", **options):
        path = tmp_path / "photos.csv"
        path.write_bytes(text.encode(file_encoding))
        return read_photo_file(path, **options)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + STANDARD_CSV,
        STANDARD_CSV.replace("\n", "\r\n"),
        STANDARD_CSV.replace("\n", "\r"),
        STANDARD_CSV.replace("\n", ",,\n\n,,,,,\n"),
        "My photos; all of them\n\nsource,Flickr\n" + STANDARD_CSV.rstrip(),
        STANDARD_CSV.replace("\nbob", "\nowner,lat,lon,title\nbob"),
        "sep=;\nOwner;LAT;Lon;Title\nann;45,5;4,25;Été, enfin\nbob;46,5;5,25;b",
        "User ID\tLatitude (°)\tlng\ttitle\nann\t45.5\t4.25\tÉté, enfin\nbob\t46.5\t5.25\tb",
        ',owner,lat,lon,title\n0,ann,45.5,4.25,"Été,\nenfin"\n1,bob,46.5,5.25,b',
        'owner,lat,lon,title\n"1",ann,45.5,4.25,"Été, enfin"\n"2",bob,46.5,5.25,b',
        'owner, lat, lon, title\nann, 45.5, 4.25, "Été, enfin"\nbob, 46.5, 5.25, b',
    ],
)
def test_csv_dialects_give_identical_photos(read_text, text):
    photos, rejections = read_text(text)
    assert photos.equals(read_text(STANDARD_CSV)[0])
    assert photos["title"].to_list() == ["Été, enfin", "b"]
    assert rejections == []


def test_utf_16_is_detected_by_byte_order_mark(read_text):
    assert read_text(STANDARD_CSV, file_encoding="utf-16")[0].equals(read_text(STANDARD_CSV)[0])


def test_stray_quotes_do_not_join_rows(read_text):
    titles = ['12" vinyl', '"Hello', '"Hi" she said', 'a 7" one']
    photos, _ = read_text("owner,title,lat,lon\n" + "".join(f"a,{title},1,2\n" for title in titles))
    assert photos["title"].to_list() == titles


def test_backslash_escaped_quotes_are_parsed(read_text):
    photos, _ = read_text('owner,title,lat,lon\na,"say \\"hi\\" twice, ok",1,2')
    assert photos["title"].to_list() == ['say "hi" twice, ok']


def test_malformed_rows_are_rejected_with_row_numbers(read_text):
    photos, rejections = read_text("Title\nowner,lat,lon\nshort\n\na,45,5,4,25\nb,1,2")
    assert photos["photographer"].to_list() == ["b"]
    assert rejections == [(3, "no position"), (5, "more cells than the header")]


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman"])
def test_non_utf_8_encoding_requires_option(read_text, encoding):
    with pytest.raises(UserError, match=r"photos\.csv: .*--encoding"):
        read_text(STANDARD_CSV, encoding)
    assert read_text(STANDARD_CSV, encoding, encoding=encoding)[0].equals(
        read_text(STANDARD_CSV)[0]
    )


def test_unknown_headers_are_reported_and_can_be_mapped(read_text):
    text = "Fotograf,lat,lon\nann,1,2"
    with pytest.raises(UserError, match=r"Fotograf, lat, lon.*--column photographer=HEADER"):
        read_text(text)
    with pytest.raises(UserError, match="no column 'Titel'"):
        read_text(text, columns={"photographer": "fotograf", "title": "Titel"})
    assert read_text(text, columns={"photographer": "fotograf"})[0]["photographer"][0] == "ann"


def test_overlong_line_raises_user_error(read_text):
    with pytest.raises(UserError, match="a line exceeds 4,000,000 characters"):
        read_text(STANDARD_CSV + "x" * 5_000_000)


@settings(max_examples=300)
@given(
    titles=st.lists(st.text('aé ,;|\t\n"\\', max_size=8), min_size=1, max_size=5),
    separator=st.sampled_from(csv_reader.SEPARATORS),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_csv_module_output_round_trips_across_blocks(titles, separator, quoting):
    titles *= 30
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([["owner", "title", "lat", "lon"], *(["a", title, 1, 2] for title in titles)])
    text.seek(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(csv_reader, "CHUNK_LENGTH", 1)
        tables = list(csv_reader.read_csv(text, ImportOptions()))
    assert [title or "" for raw_table in tables for title in raw_table["title"]] == titles
