import weakref

from wanderlens.views import model_cache


class Model:
    pass


def test_new_build_releases_the_results_of_the_last_one(monkeypatch):
    timestamps = iter([1, 1, 2])
    monkeypatch.setattr(model_cache, "get_guide_connection", lambda: None)
    monkeypatch.setattr(model_cache, "get_build_timestamp", lambda _: next(timestamps))
    load_model = model_cache.cache_until_next_build(lambda slug: Model())
    first_reference = weakref.ref(load_model("lyon"))
    assert load_model("lyon") is first_reference()
    assert load_model("lyon") is not None
    assert first_reference() is None
