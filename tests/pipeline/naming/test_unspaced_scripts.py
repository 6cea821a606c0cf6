import polars as pl
import pytest

from pipeline.text.word_boundaries import separate_unspaced_words
from tests.factories.captions import compute_names, make_photo_rows


def make_titled_rows(titles, repeat_count=2):
    return [row for title in titles for row in make_photo_rows(repeat_count, title=title)]


@pytest.mark.parametrize(
    ("name", "templates"),
    [
        ("白云湖湿地公园", ["今天去了{}真开心", "{}的花开了", "带孩子探访{}散步", "雪后{}好美"]),
        ("雍和宫", ["终于来到{}啦", "{}烧香", "大年初一{}人山人海"]),
        ("井の頭公園", ["今日は{}に行きました", "{}の桜", "秋の{}で散歩", "早朝{}ランニング"]),
        ("วัดอรุณ", ["วันนี้ไปเที่ยว{}กับเพื่อน", "{}สวยมาก", "พระอาทิตย์ตก{}ริมน้ำ"]),
    ],
)
def test_name_is_found_inside_sentences(name, templates):
    assert compute_names(make_titled_rows(template.format(name) for template in templates)) == [
        name
    ]


@pytest.mark.parametrize("title", ["网页链接", "点击查看", "奶茶", "出门吃饭", "おはよう", "อร่อย"])
def test_shared_remark_is_no_name(title):
    assert compute_names(make_photo_rows(12, title=title)) == ["Near the centre"]


def test_name_without_a_place_type_needs_both_tags_and_titles():
    assert compute_names(make_photo_rows(4, title="水立方", tags="水立方")) == ["水立方"]


def test_other_scripts_are_separated_and_otherwise_unchanged():
    titles = pl.Series(["Old Bridge", "Sanlitun三里屯"])
    separated = separate_unspaced_words(titles).str.replace_all(" ", "_")
    assert separated[0] == "Old_Bridge"
    assert separated[1].replace("_", "") == "Sanlitun|三里屯|"
