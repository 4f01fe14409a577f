"""Judge the cut-off rules and intervals by simulation: python benchmarks/cutoff_rules.py [SEED]

A rule's MSE is divided by that of the best fixed cut-off on the same samples. The default rule
was tuned on the reference scenarios and on others, but on none of `HELD_OUT`.
"""

import ast
import json
import sys
from pathlib import Path

import numpy as np
import scipy.stats
from scipy.integrate import cumulative_simpson

from mellinsym import OrdinarySmooth, functionals
from mellinsym.estimation import GoldenshlugerLepski, estimate, estimate_path
from mellinsym.laws import as_distribution

REFERENCE = json.loads((Path(__file__).parents[1] / "tests/reference/scenarios.json").read_text())

HELD_OUT = [
    ("chi2(7)", "beta(4, 1)", "DensityNorm(power=0)"),
    ("rayleigh()", "uniform()", "DensityNorm(power=1)"),
    ("beta(3, 2)", "gamma(12, scale=0.1)", "DensityNorm(power=0)"),
    ("beta(4, 1)", "lognorm(0.15)", "DensityNorm(power=1)"),
    ("pareto(4)", "beta(6, 1)", "DensityNorm(power=0)"),
    ("invgamma(4)", "weibull_min(3)", "DensityNorm(power=1)"),
    ("fisk(3)", "pareto(2.5)", "DensityNorm(power=0)"),
    ("maxwell()", "halfnorm()", "DensityNorm(power=2)"),
    ("lognorm(0.002, scale=40)", "lognorm(0.001)", "DensityNorm(power=0)"),
    (["gamma(12)", "gamma(40)"], "lognorm(0.1)", "DensityNorm(power=0)"),
    (["weibull_min(6)", "lognorm(0.6)"], "beta(3, 1)", "DensityNorm(power=1)"),
    ("weibull_min(1.2)", "uniform()", "SurvivalNorm()"),
    ("beta(2, 3)", "expon()", "SurvivalNorm()"),
    ("gamma(4)", "lognorm(0.3)", "CdfNorm(power=-2)"),
    ("weibull_min(4)", "pareto(5)", "DerivativeNorm(1, power=2)"),
]

HARSH = [
    ("lognorm(0.03)", "uniform(0.9, 0.2)", "DensityNorm(power=0)"),
    ("gamma(200)", "uniform(0.5, 1)", "DensityNorm(power=0)"),
    ("gamma(30)", "loguniform(0.5, 2)", "DensityNorm(power=0)"),
    (["lognorm(0.02)", "lognorm(1)"], "lognorm(0.01)", "DensityNorm(power=1)"),
    (["lognorm(0.15)", "lognorm(0.15, scale=2)"], "beta(8, 1)", "DerivativeNorm(1, power=3)"),
    (
        ["lognorm(0.2)", "lognorm(0.2, scale=3)", "lognorm(0.2, scale=9)"],
        "pareto(1.5)",
        "DensityNorm(power=1)",
    ),
]
"""Errors whose transform has dips, and the signals on which the rule did worst in tuning."""


ROUGH = [
    ("uniform(2, 3)", "lognorm(0.1)", "DensityNorm(power=0)"),
    ("beta(1.5, 1)", "gamma(9, scale=0.125)", "DensityNorm(power=1)"),
    ("loguniform(1, 6)", "beta(4, 1)", "DensityNorm(power=1)"),
    ("pareto(1.5)", "lognorm(0.3)", "DensityNorm(power=0)"),
    ("truncpareto(2, 4)", "pareto(6)", "DensityNorm(power=0)"),
    ("triang(0.9)", "beta(5, 1)", "DensityNorm(power=1)"),
    ("beta(5, 2)", "uniform(0.7, 0.6)", "DensityNorm(power=0)"),
    (["pareto(3)", "lognorm(0.4, scale=2)"], "beta(6, 1)", "DensityNorm(power=1)"),
]
"""Jumps and kinks. `extrapolated_interval` was tuned on the first two lists, and not on this."""


def build(text, module):
    """The object that a call such as 'gamma(4, scale=0.25)' makes."""
    call = ast.parse(text, mode="eval").body
    keywords = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    return getattr(module, call.func.id)(*map(ast.literal_eval, call.args), **keywords)


def truth(components, functional):
    """Frequencies, θ_k at each, and the radius of a smoothness class that holds the signal."""
    ts = np.concatenate([[0], np.geomspace(1e-4, 1e7, 20_000)])
    zs = float(functional.c) + 2j * np.pi * ts
    transform = np.mean([np.exp(as_distribution(law).transform.log(zs)) for law in components], 0)
    spectrum = 2 * np.abs(transform) ** 2
    truncated = cumulative_simpson(
        spectrum * np.exp(functional.log_weight_squared(ts)), x=ts, initial=0
    )
    # Every signal here has a quarter of a derivative more than its functional needs.
    exponent = max(float(functional.weight_order), 0) + 0.25
    radius = np.sqrt(np.trapezoid(spectrum * (1 + ts**2) ** exponent, ts))
    return ts, truncated, (OrdinarySmooth(exponent), radius)


def covers(intervals, targets):
    lows, highs = np.transpose(intervals)
    return np.mean((lows <= targets) & (targets <= highs))


def judge(signal, error, functional, n, rng):
    components = [build(text, scipy.stats) for text in np.atleast_1d(signal).tolist()]
    error, functional = build(error, scipy.stats), build(functional, functionals)
    shape = (REFERENCE["replicates"], n)
    draws = [law.rvs(shape, random_state=rng) for law in components]
    samples = np.choose(rng.integers(len(draws), size=shape), draws)
    samples *= error.rvs(shape, random_state=rng)
    model = {"error": as_distribution(error), "functional": functional}
    ts, truncated, within = truth(components, functional)
    theta = truncated[-1]

    def run(cutoff):
        return [estimate(y, **model, cutoff=cutoff) for y in samples]

    def mse(values):
        return np.mean((np.maximum(values, 0) - theta) ** 2, axis=0)

    def covers_truncated(results):
        targets = np.interp([result.cutoff for result in results], ts, truncated)
        return covers([result.truncated_interval() for result in results], targets)

    default = run(None)
    grid = np.median([result.cutoff for result in default]) * np.geomspace(1 / 4, 3, 120)
    risks = mse(estimate_path(samples, **model, cutoffs=grid))
    paper = run(GoldenshlugerLepski.section5())
    extrapolated = [result.extrapolated_interval() for result in default]
    return [
        mse([result.value for result in default]) / risks.min(),
        mse([result.value for result in paper]) / risks.min(),
        covers_truncated(run(grid[risks.argmin()])),
        covers_truncated(default),
        covers([result.confidence_interval() for result in default], theta),
        covers([result.confidence_interval(within=within) for result in default], theta),
        covers(extrapolated, theta),
        np.mean(np.diff(extrapolated)) / (2 * 1.96 * np.sqrt(risks.min())),
    ]


def report(title, cases, seed):
    sizes, rng = REFERENCE["n"], np.random.default_rng(seed)
    print(f"\n## {title}\n\nEach cell gives n = {' / '.join(map(str, sizes))}.\n")
    print("| Signal | Error | Functional | MSE ratio, default | MSE ratio, Section 5 ", end="")
    print("| θ_k covered, best k | θ_k covered, chosen k ", end="")
    print("| θ covered | θ covered, `within` ", end="")
    print("| θ covered, extrapolated | its width over the oracle's |")
    print("|---" * 11 + "|")
    table = []
    for case in cases:
        table.append([judge(*case, n, rng) for n in sizes])
        print_row([" + ".join(np.atleast_1d(text)) for text in case], np.array(table[-1]))
    print_row(["Smallest", "", ""], np.min(table, axis=0))
    print_row(["Largest", "", ""], np.max(table, axis=0))
    print_row(["Geometric mean, all n", "", ""], np.exp(np.log(table).mean(axis=(0, 1)))[None])


def print_row(names, figures):
    cells = [" / ".join(f"{value:.3f}" for value in column) for column in figures.T]
    print(f"| {' | '.join(names + cells)} |", flush=True)


def main(seed=0):
    cases = [(case["signal"], case["error"], case["functional"]) for case in REFERENCE["cases"]]
    report("Reference scenarios", cases, seed)
    report("Held-out scenarios", HELD_OUT, seed)
    report("Harsh scenarios", HARSH, seed)
    report("Rough scenarios", ROUGH, seed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
