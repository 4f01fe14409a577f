"""What the results of all estimators and tests share: their level, and what they rest on."""

import math

from scipy import special

from mellinsym.estimation.data.observations import real_number


def critical_value(level: object, degrees_of_freedom: float = math.inf) -> float:
    """The standard errors on either side of an interval, by Student's t or the normal law."""
    if not 0 < real_number(level) < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return -float(special.stdtrit(degrees_of_freedom, (1 - real_number(level)) / 2))


def stated(assumption: str) -> str:
    """The end of a ``repr`` that states an `assumption`, if there is one."""
    return f", assumption={assumption!r}" if assumption else ""


def about_error(error: object, assumption: str) -> list[tuple[str, str]]:
    """The rows of a result's table that describe the error."""
    return [("error", repr(error)), *[("assumption", assumption)] * bool(assumption)]
