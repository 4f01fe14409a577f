"""Judge estimated errors, weights, groups and bands: python benchmarks/data_forms.py [SEED]

Nothing was tuned on these cases. The truth comes from the laws' transforms, and every comparison
is on the same samples.
"""

import sys
from contextlib import suppress

import numpy as np
from scipy import ndimage, stats
from scipy.integrate import cumulative_simpson, simpson

import mellinsym as ms

RUNS = 600
NORM = ms.DensityNorm(1)
MODELS = [
    (ms.Gamma(3, 1), ms.Uniform(0, 1), NORM),
    (ms.Weibull(1, 2.5), ms.LogNormal(0, 0.25), ms.DensityNorm()),
    (ms.Beta(3, 1), ms.Pareto(1, 3), ms.DensityNorm()),
    (ms.LogNormal(0, 0.7), ms.Exponential(1), NORM),
    (ms.Gamma(6, 1), ms.Gamma(5, 0.2), ms.SurvivalNorm()),
    (ms.LogLogistic(1, 4), ms.Uniform(0.5, 1.5), ms.DensityNorm()),
    (ms.Beta(5, 4), ms.Beta(6, 1), ms.DerivativeNorm(1, power=3)),
    (ms.Mixture([ms.Gamma(8, 1), ms.Gamma(40, 1)]), ms.LogLaplace(0, 0.15), NORM),
]


def truncated(signal, functional):
    """θ_k as a function of k."""
    ts = np.concatenate([[0], np.geomspace(1e-4, 1e6, 20_000)])
    logs = 2 * signal.transform.log(float(functional.c) + 2j * np.pi * ts).real
    integrand = 2 * np.exp(logs + functional.log_weight_squared(ts))
    values = cumulative_simpson(integrand, x=ts, initial=0)
    return lambda k: np.interp(k, ts, values)


def repeated(call):
    results = []
    for _ in range(RUNS):
        with suppress(ms.AssumptionError, ms.AccuracyError):
            results.append(call())
    return results


def coverage(results, target):
    """Of θ_k; and the median standard error over the root mean square error."""
    lows, highs = np.transpose([result.truncated_interval() for result in results])
    truths = target([result.cutoff for result in results])
    errors = [result.raw_value for result in results] - truths
    ratio = np.sqrt(np.mean([r.standard_error**2 for r in results]) / np.mean(errors**2))
    return np.mean((lows <= truths) & (truths <= highs)), ratio


def row(*cells):
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def header(title, *names):
    print(f"\n## {title}\n")
    row(*names)
    print("|---" * len(names) + "|")


def error_samples(rng):
    names = "MSE over the known law's", "covered", "covered, m = n/5", "refused"
    header("An error sample, m = n", "signal", "error", "functional", "n", *names)
    ratios = []
    for n in (500, 3000):
        for signal, error, functional in MODELS:
            target = truncated(signal, functional)

            def run(n=n, law=signal * error, error=error, functional=functional):
                y, u = law.sample(n, rng), error.sample(n, rng)
                errors = error, ms.ErrorSample(u), ms.ErrorSample(u[: n // 5])
                return [ms.estimate(y, error=each, functional=functional) for each in errors]

            known, equal, small = zip(*repeated(run), strict=True)
            mse = [np.mean([(r.value - target(1e6)) ** 2 for r in each]) for each in (known, equal)]
            ratios.append(mse[1] / mse[0])
            covered = (coverage(each, target)[0] for each in (equal, small))
            row(signal, error, functional, n, ratios[-1], *covered, RUNS - len(known))
    print(f"\nGeometric mean of the ratios: {stats.gmean(ratios):.3f}")


def replicates(rng, n=500):
    names = "density's error over the known law's", "covered", "covered, 1 to 5 replicates"
    header("Replicates, with a quarter of the signal's log-variance", "signal", "error", *names)
    for signal in (ms.Gamma(4, 1), ms.LogNormal(0, 0.5), ms.Weibull(1, 3), MODELS[-1][0]):
        draws = signal.sample(10**6, rng)
        spread, xs = (
            round(np.log(draws).std() / 2, 2),
            np.linspace(0, np.quantile(draws, 0.995), 400),
        )
        target, truth = truncated(signal, NORM), signal.pdf(xs)
        for error in (ms.LogNormal(0, spread), ms.LogLaplace(0, round(spread / 2**0.5, 2))):
            of_means = error**0.5 * error**0.5

            def run(signal=signal, error=error, of_means=of_means, xs=xs, truth=truth):
                table = signal.sample((n, 1), rng) * error.sample((n, 5), rng)
                pairs = ms.Replicates(table[:, :2])
                curves = (
                    ms.estimate_density(pairs),
                    ms.estimate_density(pairs.geometric_means, error=of_means),
                )
                table[np.arange(5) >= rng.integers(1, 6, (n, 1))] = np.nan
                return (
                    [simpson((curve(xs) - truth) ** 2, x=xs) for curve in curves],
                    ms.estimate(pairs, functional=NORM),
                    ms.estimate(ms.Replicates(table), functional=NORM),
                )

            losses, two, mixed = zip(*repeated(run), strict=True)
            ratio = np.divide(*np.mean(losses, axis=0))
            row(signal, error, ratio, coverage(two, target)[0], coverage(mixed, target)[0])


def radar(rng, side=128, tile=16):
    """Gamma texture whose neighbours are correlated at 0.7, under the speckle of four looks."""
    field = ndimage.gaussian_filter(rng.normal(size=(side, side)), 0.85, mode="wrap")
    unit = np.linalg.norm(ndimage.gaussian_filter(np.pad([[1.0]], 10), 0.85))
    texture = stats.gamma(3).ppf(stats.norm.cdf(field / unit))
    rows, columns = np.indices(field.shape) // tile
    return texture.ravel(), {"groups": (rows * side + columns).ravel()}


def designs(rng):
    """Each draws X from a gamma law of shape 3 once its weights are applied."""

    def clustered(sizes, weighted=False):
        groups = np.repeat(np.arange(len(sizes)), sizes)
        normal = (rng.normal(size=len(sizes))[groups] + rng.normal(size=len(groups))) / 2**0.5
        weights = rng.lognormal(0, 0.5, len(sizes))[groups] if weighted else None
        return stats.gamma(3).ppf(stats.norm.cdf(normal)), {"groups": groups, "weights": weights}

    def length_biased(n):
        x = rng.gamma(4, size=n)
        return x, {"weights": 1 / x}

    return {
        "500, log-normal weights": lambda: (
            rng.gamma(3, size=500),
            {"weights": rng.lognormal(0, 0.8, 500)},
        ),
        "500, length-biased": lambda: length_biased(500),
        "30,000, length-biased": lambda: length_biased(30_000),
        "250 groups of 2": lambda: clustered([2] * 250),
        "50 groups of 10": lambda: clustered([10] * 50),
        "20 groups of 25": lambda: clustered([25] * 20),
        "80 groups of 1 to 20, weighted": lambda: clustered(rng.integers(1, 21, 80), True),
        "radar, 64 tiles of 256": lambda: radar(rng),
    }


def weights_and_groups(rng):
    names = "covered", "standard error over the true one", "the same without groups"
    header("Weights and groups", "design", "error", "functional", *names)
    signal, speckle = ms.Gamma(3, 1), ms.Gamma(4, 0.25)
    for name, draw in designs(rng).items():
        for error, functional in [(speckle, NORM), (ms.Beta(4, 1), ms.SurvivalNorm()), (1, NORM)]:

            def run(draw=draw, error=error, functional=functional):
                x, design = draw()
                y = x if error == 1 else x * error.sample(len(x), rng)
                model = {"error": error, "functional": functional}
                result = ms.estimate(y, **model, **design)
                return result, ms.estimate(y, **model, **design | {"groups": None})

            target, (right, naive) = truncated(signal, functional), zip(*repeated(run), strict=True)
            row(name, error, functional, *coverage(right, target), coverage(naive, target)[1])


def bands(rng, n=500):
    names = "pointwise", "simultaneous", "with a mode", "that the band confirms"
    header("Bands for the smoothed density", "signal", "error", "form", *names)
    exponential = ms.Exponential(1)
    for signal, error in [(exponential, exponential), *(model[:2] for model in MODELS[:3])]:
        xs = np.linspace(0, np.quantile(signal.sample(10**5, rng), 0.97), 101)[1:]
        for form in ("law", "sample"):

            def run(signal=signal, error=error, xs=xs, form=form):
                given = error if form == "law" else ms.ErrorSample(error.sample(n, rng))
                curve = ms.estimate_density((signal * error).sample(n, rng), error=given)
                ts = np.linspace(0, curve.cutoff, 201)
                waves = xs[:, None] ** (-1 - 2j * np.pi * ts) * signal.transform(
                    1 + 2j * np.pi * ts
                )
                smoothed = (2 * simpson(waves.real, x=ts)).clip(0)
                (low, high), wide = curve.band(xs), curve.band(xs, simultaneous=True)
                return (
                    np.mean((low <= smoothed) & (smoothed <= high)),
                    np.all((wide[0] <= smoothed) & (smoothed <= wide[1])),
                    curve(xs).max() > 1.05 * curve(xs[0]),
                    np.any(low > np.minimum.accumulate(high)),
                )

            row(signal, error, form, *np.mean(repeated(run), axis=0))


def main(seed=0):
    for part in (error_samples, replicates, weights_and_groups, bands):
        part(np.random.default_rng(seed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
