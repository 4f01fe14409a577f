"""A slice of benchmarks/generated.py: one function of each shape, without the timing."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def generated(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return import_module("generated")


def outcomes(generated, function):
    return [generated.run(*check) for check in generated.checks(function)]


@pytest.mark.parametrize("index", range(8))
def test_every_check_is_answered_rightly(generated, index):
    results = outcomes(generated, generated.case(seed=1, index=index))
    assert [result for result in results if result.outcome != "right"] == []


def test_the_judge_notices_another_function(generated):
    smooth, other = (generated.case(seed=1, index=index) for index in (0, 3))
    results = outcomes(generated, replace(other, typed=smooth.typed))
    assert "right" not in {result.outcome for result in results}
