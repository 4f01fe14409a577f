"""Numbers, knowing nothing of Mellin: precision, compilation, quadrature, roots and extrema."""

from mellinsym.numerics.balls import as_mpmath
from mellinsym.numerics.compile import (
    Compiled,
    SelfEvaluating,
    accurate_balls,
    compile_balls,
    compile_log,
    compile_mpmath,
    compile_numpy,
    precise_value,
    precise_values,
    real_values,
    require_numbers,
)
from mellinsym.numerics.extrema import maximum, summits, supremum, zoom
from mellinsym.numerics.gauss import (
    Array,
    GaussRule,
    Panel,
    elementwise,
    float_rule,
    interval_totals,
    log_integrals,
    log_panels,
    panel,
    precise_rule,
    refine,
)
from mellinsym.numerics.locking import exclusive
from mellinsym.numerics.precision import (
    Context,
    checked_digits,
    exported,
    from_mpmath,
    to_mpmath,
    working_precision,
)
from mellinsym.numerics.roots import Real, increasing_root, sign_changes
from mellinsym.numerics.waiting import progress
from mellinsym.numerics.zeta import differentiated

__all__ = [
    "Array",
    "Compiled",
    "Context",
    "GaussRule",
    "Panel",
    "Real",
    "SelfEvaluating",
    "accurate_balls",
    "as_mpmath",
    "checked_digits",
    "compile_balls",
    "compile_log",
    "compile_mpmath",
    "compile_numpy",
    "differentiated",
    "elementwise",
    "exclusive",
    "exported",
    "float_rule",
    "from_mpmath",
    "increasing_root",
    "interval_totals",
    "log_integrals",
    "log_panels",
    "maximum",
    "panel",
    "precise_rule",
    "precise_value",
    "precise_values",
    "progress",
    "real_values",
    "refine",
    "require_numbers",
    "sign_changes",
    "summits",
    "supremum",
    "to_mpmath",
    "working_precision",
    "zoom",
]
