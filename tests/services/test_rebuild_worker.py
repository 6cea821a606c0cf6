import threading

from wanderlens.services.rebuild_worker import RebuildWorker

TIMEOUT_SECONDS = 60


def test_requests_during_a_build_are_coalesced_into_one_build():
    build_count, started_event, resume_event = 0, threading.Event(), threading.Event()

    def run_build():
        nonlocal build_count
        build_count += 1
        started_event.set()
        resume_event.wait(TIMEOUT_SECONDS)

    worker = RebuildWorker(run_build)
    worker.request_rebuild()
    assert started_event.wait(TIMEOUT_SECONDS)
    for _ in range(5):
        worker.request_rebuild()
    resume_event.set()
    assert worker.wait_until_idle(TIMEOUT_SECONDS)
    assert build_count == 2


def test_an_unexpected_exception_is_logged_and_the_next_build_runs(caplog):
    divisors = iter([0, 1])
    worker = RebuildWorker(lambda: 1 / next(divisors))
    for expected_failure in "See the server log for details.", None:
        worker.request_rebuild()
        assert worker.wait_until_idle(TIMEOUT_SECONDS)
        assert worker.get_failure() == expected_failure
    assert "ZeroDivisionError" in caplog.text
