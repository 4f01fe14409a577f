import csv
import io
import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import mellinsym as ms
from mellinsym.numerics import exclusive

MODEL = ms.Model(ms.LogNormal(0, 1), ms.Pareto(1, 1))


def small_study(rng=5, **options):
    return ms.simulate(
        MODEL,
        [40, 90],
        replicates=230,
        cutoffs=[0.2, 0.5],
        rules=ms.NoiseFloor(),
        rng=rng,
        **options,
    )


@pytest.fixture(scope="module")
def study():
    return small_study()


def test_the_summaries_agree_with_the_exact_risk(study):
    for row in (row for row in study.rows if row.rule == "fixed"):
        risk = MODEL.risk(row.n, row.cutoff)
        assert row.exact_mse == pytest.approx(risk.mse)
        assert abs(row.mse - risk.mse) < 4 * row.mse_se
        assert abs(row.bias + MODEL.bias(row.cutoff)) < 4 * row.bias_se
        assert abs(row.variance - risk.linear - risk.degenerate) < 4 * row.variance_se
        assert (row.rate, row.oracle_mse) == pytest.approx((1 / row.n, MODEL.oracle(row.n).risk))


def test_the_summaries_are_those_of_the_estimates(study):
    for row, cell in zip(study.rows, study.cells, strict=True):
        errors = cell.estimates - float(MODEL.theta)
        assert np.unique(errors).size == row.replicates == 230
        assert (row.bias, row.variance, row.mse) == pytest.approx(
            (errors.mean(), errors.var(ddof=1), (errors**2).mean())
        )
        assert (row.bias_se, row.mse_se) == pytest.approx(
            (errors.std(ddof=1) / 230**0.5, (errors**2).std(ddof=1) / 230**0.5)
        )


def test_seeds(study):
    assert small_study().to_csv() == study.to_csv() != small_study(rng=6).to_csv()


@pytest.mark.parametrize("workers", [1, 3])
def test_threads_give_the_same_numbers(study, workers):
    with ThreadPoolExecutor(workers) as pool:
        assert small_study(executor=pool).to_csv() == study.to_csv()


def test_processes_give_the_same_numbers(study):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert small_study(executor=pool).to_csv() == study.to_csv()


def test_dask_gives_the_same_numbers(study):
    distributed = pytest.importorskip("distributed")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert small_study(executor=client.get_executor()).to_csv() == study.to_csv()


def test_tidy_output(study):
    frame = study.to_frame()
    lines = list(csv.DictReader(io.StringIO(study.to_csv())))
    assert list(frame.columns) == list(lines[0]) and len(frame) == len(lines) == 6
    assert [float(line["mse"]) for line in lines] == frame["mse"].tolist()
    assert pickle.loads(pickle.dumps(study)).to_csv() == study.to_csv()


def test_a_name_stays_text():
    study = ms.simulate(MODEL, 30, replicates=3, rules={"=1+1<b>$x$": ms.NoiseFloor()}, rng=0)
    assert "'=1+1" in study.to_csv() and "<b>" not in study._repr_html_()


def test_the_default_compares_the_rule_with_the_oracle():
    oracle, rule = ms.simulate(MODEL, 50, replicates=5, rng=0).rows
    assert (oracle.rule, rule.rule) == ("fixed", "NoiseFloor")
    assert oracle.cutoff == pytest.approx(MODEL.oracle(50).cutoff)


def test_an_exploded_path_is_summarised_without_overflow():
    (row,) = ms.simulate(
        ms.Model(ms.Beta(2, 1), ms.LogNormal(0, 1)), 50, replicates=20, cutoffs=2.5, rng=0
    ).rows
    assert 1e190 < row.mse < np.inf and row.mse_se < np.inf


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 1}, "n must be a whole number"),
        ({"n": 10.5}, "not 10.5"),
        ({"n": []}, "needs a sample size"),
        ({"n": 10, "replicates": 10**7, "cutoffs": [1, 2, 3]}, "at most"),
        ({"n": 10, "cutoffs": [0.5, -1]}, "not -1"),
        ({"n": 10, "rules": ms.NoiseFloor}, "not a rule"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        ms.simulate(MODEL, **options)


def test_a_row_reports_the_median_of_the_chosen_cutoffs(study):
    for row, cell in zip(study.rows, study.cells, strict=True):
        assert row.cutoff == pytest.approx(np.sort(cell.cutoffs)[114:116].mean())


class Choosy:
    """Refuses the samples whose range of log Y exceeds `limit`."""

    def __init__(self, limit):
        self.limit = limit

    def select(self, sample, kernel):
        if sample.span > self.limit:
            raise ms.AccuracyError("too wide")
        return ms.NoiseFloor().select(sample, kernel)


def test_refused_replicates_are_counted_and_explained():
    rules = {"all": ms.NoiseFloor(), "some": Choosy(8), "none": Choosy(0)}
    study = ms.simulate(MODEL, 50, replicates=40, rules=rules, rng=0)
    (whole, some, none), (every, kept, _) = study.rows, study.cells
    answered = ~np.isnan(kept.estimates)
    assert 0 < some.refused == 40 - some.replicates == (~answered).sum() < 20
    assert some.bias == pytest.approx(every.estimates[answered].mean() - study.theta)
    assert (whole.refused, whole.note, none.refused, np.isnan(none.mse)) == (0, "", 40, True)
    for text in (some.note, study.to_csv(), " ".join(repr(study).split()), study._repr_html_()):
        assert f"some refused {some.refused} of 40 samples" in text
        assert "too wide" in text
    with pytest.raises(ms.AccuracyError, match="too wide"):
        ms.simulate(MODEL, 50, replicates=4, rules=Choosy(0))


def test_a_cutoff_that_overflows_costs_no_other():
    model = ms.Model(ms.Beta(2, 1), ms.LogNormal(0, 1))
    low, high = ms.simulate(model, 50, replicates=5, cutoffs=[0.3, 5], rng=0).rows
    assert (low.refused, low.exact_mse) == (0, pytest.approx(float(model.mse(50, 0.3))))
    assert high.refused == 5
    assert "overflows" in high.note


@pytest.mark.parametrize(
    ("method", "column"), [("oracle", "oracle_mse"), ("mse", "exact_mse"), ("rate", "rate")]
)
def test_every_missing_figure_is_explained(method, column, monkeypatch):
    def refuse(*args):
        raise ms.AccuracyError("out of digits")

    monkeypatch.setattr(ms.Model, method, refuse)
    study = ms.simulate(MODEL, 50, replicates=5, cutoffs=0.3, rng=0)
    assert np.isnan(getattr(study.rows[0], column))
    assert "out of digits" in study.rows[0].note
    assert "out of digits" in " ".join(repr(study).split())


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_worker_forked_while_another_thread_holds_the_lock():
    held, release = threading.Event(), threading.Event()
    holder = threading.Thread(target=exclusive(lambda: (held.set(), release.wait())))
    model = ms.Model(ms.Gamma(3.25, 1), ms.Beta(2.75, 1))  # new to every cache
    worker = multiprocessing.get_context("fork").Process(
        target=lambda: ms.simulate(model, 30, replicates=3, rng=0).rows
    )
    holder.start()
    held.wait()
    try:
        worker.start()
    finally:
        release.set()
        holder.join()
    worker.join(120)
    status = worker.exitcode
    worker.kill()
    assert status == 0


def test_an_estimated_error_costs_what_its_sample_lacks():
    model = ms.Model(ms.Gamma(4, 1), error=ms.Beta(2, 1), functional=ms.DensityNorm(1))
    known, huge, small = (
        ms.simulate(model, 400, replicates=60, cutoffs=0.5, error_sample=size, rng=0)
        for size in (False, 15_000, 40)
    )
    # The same data under a nearly known error give nearly the same estimates.
    assert np.corrcoef(known.cells[0].estimates, huge.cells[0].estimates)[0, 1] > 0.97
    assert small.rows[0].mse > 2 * known.rows[0].mse
    assert "error was estimated" in small.notes[-1] and not known.notes
    with pytest.raises(ValueError, match="error_sample"):
        ms.simulate(model, 400, error_sample=1)
