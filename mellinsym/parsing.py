"""Text as mathematics. Python's grammar reads it, and nothing in it is ever run."""

import ast
import difflib
import math
import operator
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from types import MappingProxyType
from typing import Any

import sympy as sp
from mpmath import mp
from sympy.logic.boolalg import Boolean

from mellinsym.abc import t, x

# SymPy computes as it builds and cannot be interrupted, so sizes are checked before each step.
_MAX_LENGTH = 2000
_MAX_DEPTH = 24
_MAX_DIGITS = 3000
_MAX_DIGITS_UNDER_ROOT = 700
_MAX_DEGREE = 2000
_MAX_TOWER = 4
_MAX_EXTREMES = 8
_MAX_IRRATIONAL_FACTORS = 20
_MAX_ARGUMENT = {
    **dict.fromkeys(("gamma", "loggamma", "digamma", "trigamma", "beta", "factorial"), 1000),
    **dict.fromkeys(("binomial", "erfi", "airyai", "airybi", "Ei", "E1"), 1000),
    **dict.fromkeys(("Shi", "Chi", "fresnels", "fresnelc"), 1000),
    **dict.fromkeys(("besseli", "besselj", "besselk", "bessely"), 500),
    **dict.fromkeys(("lowergamma", "uppergamma", "expint"), 500),
    **dict.fromkeys(("zeta", "polygamma", "polylog", "hyper"), 100),
}


def parse(text: str, names: Mapping[str, Callable[..., object]] = MappingProxyType({})) -> object:
    """Read `text` as a formula with exact numbers.

    Parameters
    ----------
    text : str
        A formula in SymPy's notation, where ``^`` is also a power. ``x`` and ``t`` are the symbols
        of `mellinsym.abc`; any other name but ``pi``, ``E`` and ``oo`` is a positive parameter.
    names : mapping, optional
        Further functions that the text may call, such as families of laws.

    Returns
    -------
    object
        A SymPy expression or condition, what `names` built, or a tuple or list of these.

    Raises
    ------
    ValueError
        If the text is not mathematics, or is too large to compute quickly.

    Examples
    --------
    >>> parse("0.5 * x^2 * exp(-x)")
    x**2*exp(-x)/2
    >>> parse("Piecewise((1/a, 1 < x < 2), (0, True))")
    Piecewise((1/a, (x > 1) & (x < 2)), (0, True))
    """
    try:
        source = _as_python(text)
        return _Builder(source, names).build(ast.parse(source, mode="eval").body, depth=0)
    except SyntaxError as error:
        cause = error.msg.replace("a comma?", "a * or a comma?")
    except (RecursionError, MemoryError):
        cause = "it is nested too deeply"
    except _Refusal as error:
        cause = str(error)
    shown = text if len(text) <= 60 else text[:57] + "..."
    raise ValueError(f"Cannot read {shown!r}: {' '.join(cause.split()).rstrip('.?')}.")


class _Refusal(Exception):
    """A cause, which `parse` reports together with the text."""


def _as_python(text: str) -> str:
    if len(text) > _MAX_LENGTH:
        raise _Refusal(f"it is too long, with {len(text)} characters; the limit is {_MAX_LENGTH}")
    source = " ".join(text.split()).translate(str.maketrans({"^": "**", "−": "-", "×": "*"}))
    if not source:
        raise _Refusal("it is empty")
    if stray := re.search(r"""[#'"\\\0\ud800-\udfff]""", source):
        raise _Refusal(f"the character {stray[0]!r} is not mathematics")
    if product := re.search(r"(?<![\w.])((?>\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?+)(\w+)", source):
        raise _Refusal(f"a product needs a *, as in {product[1]}*{product[2]}")
    return re.sub(r"\blambda\b", "lambda_", source)


def _require_small(size: float, limit: int, what: str) -> None:
    if size > limit:
        raise _Refusal(f"it is too large, as {what} is limited to {limit}")


def _magnitude(expr: sp.Expr) -> sp.Float:
    """The absolute value of the constant term of `expr`, or 0 if that is not finite."""
    constant = expr.as_independent(*expr.free_symbols, as_Add=True)[0]
    value = abs(constant.evalf(5))
    return value if value.is_Float else sp.S.Zero


def _digits(expr: sp.Expr) -> float:
    """Roughly how many digits it takes to write out a constant; 0 for anything else."""
    if expr.is_Rational:
        return math.log10(max(abs(expr.p), expr.q))
    size = _magnitude(expr) if expr.is_number else 0
    return abs(float(sp.log(size))) / math.log(10) if size else 0.0


def _degree(expr: sp.Basic) -> float:
    """The degree of `expr` if it were multiplied out, with every function as a variable."""
    if expr.is_Pow:
        return _degree(expr.base) * float(min(_magnitude(expr.exp), 1e9))
    if expr.is_Add or expr.is_Mul:
        return (max if expr.is_Add else sum)(_degree(term) for term in expr.args)
    return 0 if expr.is_Rational or expr is sp.E else 1


def _tower(expr: sp.Basic) -> int:
    """How many exponents are stacked on each other."""
    if isinstance(expr, sp.Pow | sp.exp) and not expr.exp.is_Rational:
        return max(_tower(expr.base), 1 + _tower(expr.exp))
    return max(map(_tower, expr.args), default=0)


def _checked(value: Any) -> Any:
    if isinstance(value, sp.Expr):
        if value.has(sp.nan, sp.zoo, sp.AccumBounds):
            raise _Refusal("part of it has no value, as with 1/0 or log(0)")
        _require_small(_tower(value), _MAX_TOWER, "the height of a tower of powers")
        _require_small(_degree(value), _MAX_DEGREE, "the total power")
        for number in (*value.atoms(sp.Rational), value):
            _require_small(_digits(number), _MAX_DIGITS, "the number of digits")
    return value


def _check_power(base: sp.Expr, exponent: sp.Expr) -> None:
    for factor in sp.Mul.make_args(base):
        root, inner = factor.as_base_exp() if not factor.is_Rational else (factor, 1)
        size = _magnitude(inner * exponent)
        _require_small(size * _digits(root), _MAX_DIGITS, "the number of digits")
        if root.is_Rational and not exponent.is_Integer:
            _require_small(_digits(root), _MAX_DIGITS_UNDER_ROOT, "the number of digits in a root")
        _require_small(size * _degree(root), _MAX_DEGREE, "the total power")
    # SymPy turns exp(n*log(b)) into b**n.
    for product in exponent.atoms(sp.Mul):
        multiple, rest = product.as_independent(sp.log, as_Add=False)
        if isinstance(rest, sp.log):
            _check_power(rest.args[0], multiple)


def _power(base: Any, exponent: Any) -> Any:
    if not (isinstance(base, sp.Expr) and isinstance(exponent, sp.Expr)):
        if isinstance(exponent, sp.Expr):
            _require_small(_magnitude(exponent), _MAX_DEGREE, "the total power")
        return base**exponent
    _check_power(base, exponent)
    coefficient, rest = base.as_coeff_Mul(rational=True)
    if exponent.is_Rational and exponent.q > 100 and coefficient > 0:
        # SymPy would write 24**0.523456789 as a root of an integer with 10**8 digits.
        primes = sp.factorrat(coefficient, limit=2**15)
        return sp.Mul(*(p ** (count * exponent) for p, count in primes.items())) * rest**exponent
    return base**exponent


def _rational(numerator: sp.Expr, denominator: sp.Expr = sp.S.One) -> sp.Expr:
    if not (numerator.is_number and denominator.is_number):
        raise TypeError("it takes numbers only")
    return numerator / denominator


_SYMPY_FUNCTIONS = """log sin cos tan cot sec csc sinc asin acos atan acot atan2 sinh cosh tanh coth
    sech csch asinh acosh atanh acoth Piecewise Heaviside Abs Min Max sign floor ceiling erf erfc
    asec asech acsch erfinv erfcinv Si Ci LambertW Eq Ne And Or Not"""
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sp, name) for name in (*_SYMPY_FUNCTIONS.split(), *_MAX_ARGUMENT)},
    "exp": lambda value: _power(sp.E, value),
    "sqrt": lambda value: _power(value, sp.S.Half),
    "cbrt": lambda value: _power(value, sp.Rational(1, 3)),
    "root": lambda value, order: _power(value, 1 / order),
    "log2": lambda value: sp.log(value, 2),
    "log10": lambda value: sp.log(value, 10),
    "log1p": lambda value: sp.log(1 + value),
    "expm1": lambda value: _power(sp.E, value) - 1,
    "Pow": _power,
    "Rational": _rational,
    "S": lambda number: _rational(number),
}
_SPELLINGS = {
    **{name.lower(): name for name in ("Abs", "Min", "Max", "Pow", "Heaviside", "Piecewise")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "ln": "log",
    "sgn": "sign",
    "ceil": "ceiling",
    "lgamma": "loggamma",
    "gammaln": "loggamma",
}
_TAKE_CONDITIONS = {"And", "Or", "Not"}
_TAKE_SEQUENCES = {"Piecewise", "hyper"}
_CONSTANTS = {"x": x, "t": t, "pi": sp.pi, "π": sp.pi, "E": sp.E, "oo": sp.oo}
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_LOGIC: dict[type, Callable[..., Any]] = {
    **dict.fromkeys((ast.BitAnd, ast.And), sp.And),
    **dict.fromkeys((ast.BitOr, ast.Or), sp.Or),
    **dict.fromkeys((ast.Invert, ast.Not), sp.Not),
}
_RELATIONS: dict[type, Callable[..., Any]] = {
    ast.Lt: sp.Lt,
    ast.LtE: sp.Le,
    ast.Gt: sp.Gt,
    ast.GtE: sp.Ge,
    ast.Eq: sp.Eq,
    ast.NotEq: sp.Ne,
}


def _is_condition(value: object) -> bool:
    return isinstance(value, Boolean) and not isinstance(value, sp.Expr)


def _is_piece(value: object) -> bool:
    match value:
        case (sp.Expr(), condition):
            return _is_condition(condition)
    return False


def _check_arguments(name: str, arguments: list[Any]) -> None:
    """Refuse what SymPy would misread, or expand without end."""
    if not arguments:
        raise _Refusal(f"{name} needs an argument")
    if name == "Piecewise" and not all(map(_is_piece, arguments)):
        raise _Refusal("Piecewise takes pairs (value, condition), the last often (0, True)")
    for value in sp.flatten(arguments) if name in _TAKE_SEQUENCES else arguments:
        if name in _TAKE_CONDITIONS:
            if not _is_condition(value):
                raise _Refusal(f"{name} takes conditions, such as x < 1")
        elif not (isinstance(value, sp.Expr) or (name == "Piecewise" and _is_condition(value))):
            raise _Refusal(f"{name} takes numbers and formulas, not {value}")
        elif name in _MAX_ARGUMENT:
            _require_small(_magnitude(value), _MAX_ARGUMENT[name], f"an argument of {name}")
    if name in ("Min", "Max"):
        _require_small(len(arguments), _MAX_EXTREMES, f"the number of arguments of {name}")
    if name in ("lowergamma", "uppergamma", "expint", "binomial") and len(arguments) == 2:
        # For a whole order these are written out as polynomials of that degree.
        order, argument = arguments[::-1] if name == "binomial" else arguments
        _check_power(argument, order)
        if name == "binomial" and argument.is_number and not argument.is_Rational:
            _require_small(_magnitude(order), _MAX_IRRATIONAL_FACTORS, "k in this binomial(n, k)")


class _Builder:
    """Builds the value of a syntax tree from the listed operations alone."""

    def __init__(self, source: str, names: Mapping[str, Callable[..., object]]) -> None:
        self.source = source
        self.names = names

    def build(self, node: ast.expr, depth: int) -> Any:
        _require_small(depth, _MAX_DEPTH, "the depth of nesting")
        # A long sum or product leans to the left, but is not nested in a reader's eyes.
        chain = []
        while isinstance(node, ast.BinOp):
            chain.append(node)
            node = node.left
        value = self._operand(node, depth + 1)
        for link in reversed(chain):
            value = self._operate(link, link.op, value, self.build(link.right, depth + 1))
        return value

    def _operand(self, node: ast.expr, depth: int) -> Any:
        match node:
            case ast.Constant(bool(truth)):
                return sp.true if truth else sp.false
            case ast.Constant(int() | float()):
                exponent = self._text(node).lower().partition("e")[2]
                _require_small(abs(int(exponent or 0)), _MAX_DIGITS, "the number of digits")
                return _checked(sp.Rational(*Decimal(self._text(node)).as_integer_ratio()))
            case ast.Name(name) if name in self.names:
                raise _Refusal(f"{name} needs its parameters, as in {name}(...)")
            case ast.Name(name):
                name = "lambda" if name == "lambda_" else name
                return _CONSTANTS.get(name, sp.Symbol(name, positive=True))
            case ast.Tuple(items):
                return tuple(self.build(item, depth) for item in items)
            case ast.List(items):
                return [self.build(item, depth) for item in items]
            case ast.UnaryOp(op, operand):
                return self._operate(node, op, self.build(operand, depth))
            case ast.BoolOp(op, operands):
                return self._operate(node, op, *(self.build(item, depth) for item in operands))
            case ast.Compare(left, ops, others):
                sides = [self.build(side, depth) for side in (left, *others)]
                links = zip(ops, sides, sides[1:], strict=False)
                return sp.And(*(self._operate(node, *link) for link in links))
            case ast.Call(ast.Name(name)):
                return self._call(node, name, depth)
            case ast.Call(ast.Attribute(attr=name)) | ast.Attribute(attr=name):
                raise _Refusal(f"attributes such as .{name} are not allowed; write names bare")
            case ast.Call(factor):
                raise _Refusal(f"a product needs a * after {self._text(factor)}")
        raise _Refusal(f"{self._text(node)} is not mathematics")

    def _operate(self, node: ast.expr, op: ast.AST, *operands: Any) -> Any:
        if type(op) in _LOGIC:
            if not all(map(_is_condition, operands)):
                raise _Refusal("&, | and ~ take conditions in brackets, as in (x > 1) & (x < 2)")
            return self._apply(node, _LOGIC[type(op)], *operands)
        function = _ARITHMETIC.get(type(op)) or _RELATIONS.get(type(op))
        if function is None:
            raise _Refusal(f"the operator in {self._text(node)} is not allowed")
        if any(map(_is_condition, operands)):
            raise _Refusal("a condition is not a number; use Piecewise or Heaviside")
        if any(isinstance(value, tuple | list) for value in operands):
            raise _Refusal("a list is not a number; group with ( ) and write decimals with a point")
        if type(op) in _RELATIONS and not all(isinstance(side, sp.Expr) for side in operands):
            raise _Refusal(f"{self._text(node)} compares what is not a number or a formula")
        return self._apply(node, function, *operands)

    def _call(self, node: ast.Call, name: str, depth: int) -> Any:
        canonical = _SPELLINGS.get(name, name)
        if name not in self.names and canonical not in _FUNCTIONS:
            known = {word.lower(): word for word in (*_FUNCTIONS, *self.names)}
            close = difflib.get_close_matches(name.lower(), known, cutoff=0.7)
            hint = "did you mean " + " or ".join(known[word] for word in close)
            raise _Refusal(f"unknown function {name}; {hint if close else 'a product needs a *'}")
        arguments = [self.build(argument, depth) for argument in node.args]
        if name in self.names:
            keywords = {kw.arg: self.build(kw.value, depth) for kw in node.keywords if kw.arg}
            if len(keywords) < len(node.keywords):
                raise _Refusal(f"give each named argument of {name} once, as name=value")
            return self._apply(node, self.names[name], *arguments, **keywords)
        if node.keywords:
            raise _Refusal(f"{name} takes no named arguments")
        _check_arguments(canonical, arguments)
        return self._apply(node, _FUNCTIONS[canonical], *arguments)

    def _apply(self, node: ast.expr, function: Callable[..., Any], /, *args: Any, **kw: Any) -> Any:
        try:
            return _checked(function(*args, **kw))
        except (TypeError, ValueError, ArithmeticError, AttributeError, mp.NoConvergence) as error:
            cause = str(error).replace("<lambda>()", "it") or "the value cannot be computed"
            raise _Refusal(f"in {self._text(node)}, {cause}") from error

    def _text(self, node: ast.expr) -> str:
        return self.source.encode()[node.col_offset : node.end_col_offset].decode()
