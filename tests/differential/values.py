"""What fields mean: numbers, arithmetic, comparison and sort order, written plainly with exact fractions."""

import functools
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

MAX_DIGITS = 38
NUMBER = re.compile(r" *[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)? *")


class Stop(Exception):
    """The run must fail with status 1."""


class Real(str):
    """The text of a double. Any other field is a plain string, and the empty one is missing."""


@dataclass(frozen=True)
class Number:
    value: Fraction
    places: int | None  # None for a double.


def real(value: Fraction | float) -> Real:
    shortest = float(value) + 0.0
    if abs(shortest) >= 1e16:
        return Real(int(Decimal(repr(shortest))))
    return Real(repr(shortest).removesuffix(".0"))


def decimal(value: Fraction, places: int) -> str:
    digits = str(abs(int(value * 10**places)))
    if len(digits) > MAX_DIGITS or places > MAX_DIGITS:
        return real(value)
    digits = digits.zfill(places + 1)
    return "-" * (value < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


@functools.cache
def is_number(field: str) -> bool:
    return NUMBER.fullmatch(field) is not None and math.isfinite(float(field))


@functools.lru_cache(maxsize=None, typed=True)
def number(field: str) -> Number:
    if not is_number(field):
        raise Stop(f"{field!r} is no number")
    written = Decimal(field)
    places = max(-int(written.as_tuple().exponent), 0)
    if isinstance(field, Real) or isinstance(decimal(Fraction(written), places), Real):
        return Number(Fraction(float(field)), None)
    return Number(Fraction(written), places)


def printed(value: Fraction, places: int | None) -> str:
    return real(value) if places is None else decimal(value, places)


def remainder(a: Fraction, b: Fraction) -> Fraction:
    return a - b * math.trunc(a / b)


OPERATORS: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": remainder,
}


def arithmetic(symbol: str, left: str, right: str) -> str:
    if not left or not right or (symbol in "/%" and number(right).value == 0):
        return ""
    a, b = number(left), number(right)
    if a.places is None or b.places is None:
        return real(OPERATORS[symbol](Fraction(float(a.value)), Fraction(float(b.value))))
    places = {"*": a.places + b.places, "/": None}.get(symbol, max(a.places, b.places))
    return printed(OPERATORS[symbol](a.value, b.value), places)


def half_away(value: Fraction) -> int:
    return math.trunc(value + Fraction(1 if value > 0 else -1, 2))


def rounded(field: str, places: int, to_whole: Callable[[Fraction], int] = half_away) -> str:
    """A double rounds as its printed form does."""
    if not field:
        return ""
    value = Fraction(Decimal(field))
    unit = Fraction(10) ** -places
    result = decimal(to_whole(value / unit) * unit, max(places, 0))
    if isinstance(result, Real) and (number(field).places or 0) <= places:
        return printed(number(field).value, number(field).places)  # No room for more places.
    return result


@functools.cache
def sort_key(field: str) -> tuple[int, Decimal, bytes]:
    if is_number(field):
        return 1, Decimal(field), b""
    return 2 if field else 0, Decimal(0), field.encode()


def group_key(field: str) -> tuple[object, ...]:
    return sort_key(field), field.encode()


COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def compare(symbol: str, left: str, right: str, by_bytes: bool) -> bool:
    if symbol not in ("==", "!=") and not (left and right):
        return False
    if by_bytes:
        return bool(COMPARISONS[symbol](left.encode(), right.encode()))
    return bool(COMPARISONS[symbol](sort_key(left), sort_key(right)))
