"""∬ p(t) p̄(u) H(t - u) over [-k, k]², for many k at once, in time near-linear in the largest.

Both p and H are Hermitian. On equal panels H is a block Toeplitz matrix, so it is needed at few
points; p, which may span thousands of decades, enters by its Legendre moments. Going outwards,
each panel adds its own square and the pull of all the panels inside it. Near panels pull by direct
products and far ones by FFT. A transform only ever mixes panels that lie inside its targets, so
its rounding is small against the integral there, however fast p grows.
"""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np
from numpy.polynomial.legendre import legvander

from mellinsym.numerics import Array, Panel, float_rule

_NEAR = 32  # panels; beyond them H is so smooth that its first few coefficients suffice
_NEGLIGIBLE = 1e-12  # a coefficient of H, against H(0) = 1
_SMALLEST = 1e-300  # stands for a form that rounding has made negative


def log_quadratic_form(logs: Array, kernel: Array, panels: Panel, width: float) -> Array:
    """The logarithm of the form, with k at the upper end of each of `panels`.

    Parameters
    ----------
    logs
        log p at the nodes of `panels`, which start at 0 and end at every multiple of `width`.
    kernel
        H at the nodes of the equal panels of that `width` over (0, 2k).
    """
    home = (panels.lower // width).astype(int)
    last = np.flatnonzero(np.diff(home, append=home[-1] + 1))
    # Each row is in units of exp(scale), and what lies inside its equal panel in exp(inner).
    scale = np.maximum.accumulate(logs.real.max(axis=1))
    inner = np.append(scale[0], scale[last[:-1]])
    moments = _moments(np.exp(logs - scale[:, None]) * panels.weights, panels, home, width)
    moments = _running_sums(moments, scale, home)

    windows = np.hstack([np.vstack([kernel[0, ::-1].conj(), kernel[:-1]]), kernel])[: 2 * len(last)]
    near = np.tensordot(windows[: _NEAR + 1], _block_map(), 1)
    whole = moments[last]
    pull = _near_pull(near, whole, scale[last], inner)
    own = (moments @ near[0] * moments.conj()).sum(axis=1)
    mirrored, lag = _mirrored(moments), 2 * home + 1
    close = lag <= _NEAR
    own[close] += np.einsum("ra,rab,rb->r", moments[close], near[lag[close]], mirrored[close])
    for degree, far in enumerate(_far_rows(windows)):
        if not (columns := far.shape[1]):
            continue
        pull[:, degree] += _far_pull(far, whole[:, :columns], scale[last], inner)
        own += moments[:, degree] * (far[lag] * mirrored[:, :columns]).sum(axis=1)

    shrink = np.exp(inner[home] - scale)
    gain = (4 * (moments * pull[home]).sum(axis=1) * shrink + 2 * own).real
    totals = _running_sums(gain[last, None], 2 * scale[last], np.zeros(len(last)))
    sums = gain + np.append(0, totals)[home] * shrink**2
    return np.log(np.maximum(sums, _SMALLEST)) + 2 * scale


def _moments(terms: Array, panels: Panel, home: Array, width: float) -> Array:
    """Each panel's share of the Legendre moments of the equal panel that holds it."""
    legendre = float_rule().legendre[:-1]
    moments, part = terms @ legendre.T, panels.upper - panels.lower < width
    basis = legvander(2 * (panels.nodes[part] / width - home[part, None]) - 1, len(legendre) - 1)
    moments[part] = np.einsum("rn,rnd->rd", terms[part], basis)
    return moments


def _mirrored(moments: Array) -> Array:
    """The conjugate moments of the panel at -t."""
    return moments * (-1.0) ** np.arange(moments.shape[-1])


def _running_sums(rows: Array, scale: Array, group: Array) -> Array:
    """Cumulative sums within each group, of rows in units of exp(scale), by repeated doubling."""
    rows, step = rows.copy(), 1
    while (later := step + np.flatnonzero(group[step:] == group[:-step])).size:
        rows[later] += rows[later - step] * np.exp(scale[later - step] - scale[later])[:, None]
        step *= 2
    return rows


@lru_cache(maxsize=1)
def _block_map() -> Array:
    """From H on two adjacent panels to the coefficient of each P_a(t)·P_b(u) in H(t - u)."""
    rule = float_rule()
    size = len(rule.nodes)
    to_series = (np.arange(size) + 0.5)[:, None] * rule.legendre[:-1] * rule.weights
    lags = (rule.nodes[:, None] - rule.nodes)[..., None]  # in half-widths, from the common edge
    before, after = (legvander(lags[..., 0] + shift, size - 1) @ to_series for shift in (1, -1))
    at_nodes = np.concatenate([np.where(lags < 0, before, 0), np.where(lags < 0, 0, after)], axis=2)
    return np.einsum("ai,ijv,bj->vab", to_series, at_nodes, to_series, optimize=True)


def _near_pull(near: Array, moments: Array, scale: Array, inner: Array) -> Array:
    """On each panel, Σ block·moments over the near ones inside it, on both sides of 0."""
    count = len(moments)
    sources = np.vstack([_mirrored(moments)[::-1], moments.conj()])
    scales, pull = np.append(scale[::-1], scale), np.zeros_like(moments)
    for lag in range(1, min(len(near), 2 * count - 1)):
        first = (lag + 1) // 2
        chosen = slice(count + first - lag, 2 * count - lag)
        pull[first:] += (
            sources[chosen] @ near[lag].T * np.exp(scales[chosen] - inner[first:])[:, None]
        )
    return pull


def _far_rows(windows: Array) -> Iterator[Array]:
    """For a = 0, 1, …: the coefficients of P_a(t)·P_b(u) at each lag, as far as any matter."""
    rule, far = float_rule(), windows[_NEAR + 1 :]
    series = far[:, -len(rule.nodes) :] @ (rule.legendre[:-1] * rule.weights).T
    rank = _significant(series)
    for degree in range(rank):
        row = far @ _block_map()[:, degree, :rank]
        yield np.pad(row[:, : _significant(row)], ((_NEAR + 1, 0), (0, 0)))


def _significant(series: Array) -> int:
    return int(np.flatnonzero(abs(series).max(axis=0, initial=0) > _NEGLIGIBLE).max(initial=-1)) + 1


def _far_pull(far: Array, moments: Array, scale: Array, inner: Array) -> Array:
    """`_near_pull` for one row of the far blocks.

    For each power of two, every other run of so many panels pulls on the run after it.
    """
    count, columns = moments.shape
    size = 1 << (count - 1).bit_length()
    far, moments = (
        np.pad(far, ((0, 3 * size - len(far)), (0, 0))),
        np.pad(moments, ((0, size - count), (0, 0))),
    )
    scale, inner = np.pad([scale, inner], ((0, 0), (0, size - count)), constant_values=scale[-1])
    pull = np.zeros(size, complex)
    for run in (1 << power for power in range(size.bit_length() - 1)):
        pairs, spectrum = (count + run - 1) // (2 * run), partial(np.fft.fft, n=2 * run, axis=1)
        scales, inners, sources, targets = (
            rows[: 2 * run * pairs].reshape(pairs, 2, run, -1)
            for rows in (scale, inner, moments, pull)
        )
        unit = scales[:, 0, -1:]
        sources = sources[:, 0] * np.exp(scales[:, 0] - unit)
        # From the other side of 0 the lag is the sum of the positions, so the order is reversed.
        across = far[run : run + 4 * run * pairs].reshape(pairs, 2, 2 * run, columns)[:, 0]
        product = spectrum(across) * spectrum(_mirrored(sources)[:, ::-1])
        if 2 * run > _NEAR:
            product += spectrum(far[None, : 2 * run]) * spectrum(sources.conj())
        pulled = np.fft.ifft(product.sum(axis=2, keepdims=True), axis=1)[:, run:]
        targets[:, 1] += pulled * np.exp(unit - inners[:, 1])
    return pull[:count] if np.iscomplexobj(moments) else pull[:count].real
