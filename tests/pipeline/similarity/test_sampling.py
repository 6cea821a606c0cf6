import polars as pl

from pipeline.similarity.config import SamplingConfig
from pipeline.similarity.sampling import sample_photos

HOUR_SECONDS, DAY_SECONDS = 3600, 86_400


def sample_timestamps(timestamps):
    photos = pl.DataFrame({"taken": timestamps}, {"taken": pl.Int64})
    return photos.filter(sample_photos(photos, SamplingConfig()))["taken"]


def test_destination_within_sample_size_keeps_all_photos():
    assert len(sample_timestamps([0] * 3000)) == 3000


def test_sample_has_ten_photos_on_300_days_across_the_date_range():
    timestamps = [
        day * DAY_SECONDS + hour * HOUR_SECONDS for day in range(900) for hour in range(12)
    ]
    days = sample_timestamps(timestamps) // DAY_SECONDS
    assert days.value_counts()["count"].to_list() == [10] * 300
    assert days.min() < 100 < 800 < days.max()


def test_every_hour_is_sampled_before_any_is_repeated():
    timestamps = [22 * HOUR_SECONDS] * 5000 + [hour * HOUR_SECONDS for hour in range(9)]
    assert sorted(sample_timestamps(timestamps) // HOUR_SECONDS) == [*range(9), 22]


def test_undated_photos_fill_most_of_the_sample():
    assert 2400 < len(sample_timestamps([None] * 20_000)) <= 3000
