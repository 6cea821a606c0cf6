import multiprocessing
import operator
import os
from functools import partial

import pytest

from pipeline.core.parallel import run_jobs


def test_caller_runs_the_first_job_while_a_worker_runs_later_ones():
    with multiprocessing.get_context("spawn").Manager() as manager:
        event = manager.Event()
        jobs = [partial(event.wait, 60), os.getpid, event.set]
        jobs += [partial(int, index) for index in range(30)]
        was_set, worker_process_id, _, *indices = run_jobs(operator.call, jobs, 2, None)
    assert was_set
    assert worker_process_id != os.getpid()
    assert indices == list(range(30))


@pytest.mark.parametrize("jobs", [["x", "1"], [*"123456789", "x"]])
def test_error_of_a_job_is_raised_in_the_caller(jobs):
    with pytest.raises(ValueError, match="'x'"):
        list(run_jobs(int, jobs, 2, None))


def test_no_jobs_give_no_results():
    assert list(run_jobs(int, [], 2, None)) == []
