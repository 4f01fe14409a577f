import multiprocessing
import os
import time
from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest

from mellinsym.symbolic.caching import cached, derived_property, forget_timeouts
from mellinsym.symbolic.time_limit import attempt, timeouts


def forever():
    while True:
        try:
            mpmath.mp.prec = 200
            sum(range(100))
        except Exception:  # as SymPy does in many places
            continue


def test_a_call_is_stopped_and_precision_restored():
    assert attempt(0.05, forever) is None
    assert mpmath.mp.prec == 53


def test_it_works_in_a_thread():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(attempt, 0.05, forever).result(30) is None
        assert pool.submit(attempt, 30, lambda: 7).result(30) == 7


def test_an_outer_limit_passes_through_an_inner_one():
    assert attempt(0.05, lambda: (attempt(600, forever), "continued")) is None
    assert attempt(600, lambda: (attempt(0.05, forever), "continued")) == (None, "continued")


def test_errors_pass_through():
    with pytest.raises(ZeroDivisionError):
        attempt(30, lambda: 1 / 0)


def test_waiting_does_not_count():
    assert attempt(0.05, lambda: time.sleep(0.3) or 7) == 7


def test_a_time_out_is_reported_and_not_cached():
    outcomes = [lambda: 8, lambda: 7, forever]
    inner = cached(lambda: attempt(0.05, outcomes.pop(), "the search"))
    outer = cached(lambda: (inner(),))
    with timeouts() as expired:
        assert outer() == (None,)
    assert expired == ["the search ran out of its 0.05 s"]
    assert outer() == outer() == (7,)


def test_an_object_that_keeps_a_time_out_reports_it_at_each_use():
    class Law:
        pair = derived_property(lambda self: attempt(0.02, forever))

    law = Law()
    for _ in range(2):
        with timeouts() as expired:
            assert law.pair is None
        assert len(expired) == 1
    forget_timeouts(law)
    assert vars(law) == {}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_it_works_in_a_process_forked_while_the_watchdog_is_awake():
    child = multiprocessing.get_context("fork").Process(target=attempt, args=(0.05, forever))
    attempt(60, child.start)
    child.join(30)
    code = child.exitcode
    child.kill()
    assert code == 0
