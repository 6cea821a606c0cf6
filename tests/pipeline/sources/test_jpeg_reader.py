import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from pipeline.core.errors import UserError
from tests.factories.photos import to_epoch_seconds
from tests.helpers.importing import read_photo_file

XMP = """<rdf:Description><dc:subject><rdf:Bag>
<rdf:li>Sugar Loaf</rdf:li><rdf:li>R&amp;R</rdf:li></rdf:Bag></dc:subject></rdf:Description>"""


def save_jpeg(path, exif_tags, has_gps=True, gray_level=0, **options):
    exif = Image.Exif()
    exif.update(exif_tags)
    exif[IFD.Exif] = {Base.DateTimeOriginal: "2019:03:04 05:06:07"}
    if has_gps:
        exif[IFD.GPSInfo] = {
            GPS.GPSLatitudeRef: "S",
            GPS.GPSLatitude: (22.0, 57.0, 9.0),
            GPS.GPSLongitudeRef: "W",
            GPS.GPSLongitude: (43.0, 12.0, 36.0),
        }
    Image.new("L", (8, 8), gray_level).save(path, "JPEG", exif=exif, **options)


def make_iptc_keyword_segment(keyword):
    dataset = b"\x1c\x02\x19" + len(keyword).to_bytes(2) + keyword
    block = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + len(dataset).to_bytes(4) + dataset + b"\0"
    return b"\xff\xed" + (len(block) + 2).to_bytes(2) + block


def test_exif_supplies_coordinates_time_and_text(tmp_path):
    keywords = "Pão de Açúcar;Rio\0".encode("utf-16-le")
    save_jpeg(tmp_path / "a.jpg", {Base.Artist: "José".encode(), Base.XPKeywords: keywords})
    photos, _ = read_photo_file(tmp_path)
    assert photos.select("photographer", "lat", "lon", "taken", "tags").rows() == [
        ("José", -22.9525, -43.21, to_epoch_seconds("2019-03-04 05:06:07"), "pão de açúcar,rio")
    ]


def test_xmp_or_iptc_supplies_keywords(tmp_path):
    save_jpeg(tmp_path / "a.jpg", {}, xmp=XMP.encode())
    save_jpeg(tmp_path / "b.jpg", {}, extra=make_iptc_keyword_segment(b"Sugar Loaf"))
    photos, _ = read_photo_file(tmp_path, photographer="ann")
    assert photos["tags"].to_list() == ["sugar loaf,r&r", "sugar loaf"]


def test_key_depends_on_content_not_file_name(tmp_path):
    for name, gray_level in ("a.jpg", 0), ("b.JPG", 0), ("c.jpeg", 200):
        save_jpeg(tmp_path / name, {Base.Artist: "ann"}, gray_level=gray_level)
    first, copy, other = read_photo_file(tmp_path)[0]["key"]
    assert first == copy != other


def test_invalid_jpegs_are_rejected_rows(tmp_path):
    save_jpeg(tmp_path / "a.jpg", {Base.Artist: "ann"}, has_gps=False)
    save_jpeg(tmp_path / "b.jpg", {})
    (tmp_path / "c.jpg").write_bytes(b"\xff\xd8\xff\xe1\x10")
    reasons = [reason for _, reason in read_photo_file(tmp_path)[1]]
    assert reasons == ["no position", "no photographer", "damaged JPEG"]


def test_zero_denominator_seconds_count_as_zero(tmp_path):
    exif = Image.Exif()
    degrees = 22.0, 30.0, IFDRational(0, 0)
    exif[IFD.GPSInfo] = {GPS.GPSLatitude: degrees, GPS.GPSLongitude: degrees}
    Image.new("L", (8, 8)).save(tmp_path / "a.jpg", exif=exif)
    assert read_photo_file(tmp_path, photographer="ann")[0]["lat", "lon"].row(0) == (22.5, 22.5)


def test_xmp_supplies_coordinates(tmp_path):
    xmp = b'<a exif:GPSLatitude="34,36.0S"><exif:GPSLongitude>58,22,30W</exif:GPSLongitude></a>'
    save_jpeg(tmp_path / "a.jpg", {Base.Artist: "ann"}, has_gps=False, xmp=xmp)
    assert read_photo_file(tmp_path)[0]["lat", "lon"].row(0) == (-34.6, -58.375)


def test_legacy_iptc_text_requires_encoding(tmp_path):
    segment = make_iptc_keyword_segment("мост".encode("cp1251"))
    save_jpeg(tmp_path / "a.jpg", {Base.Artist: "José".encode()}, extra=segment)
    with pytest.raises(UserError, match="--encoding"):
        read_photo_file(tmp_path)
    photos, _ = read_photo_file(tmp_path, encoding="cp1251")
    assert photos["photographer", "tags"].row(0) == ("José", "мост")
