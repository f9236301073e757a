"""Random aggregates and functions across records, each a function of one group's records."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from random import Random

from expressions import Expressions
from tables import Row, Table
from values import Real, Stop, arithmetic, group_key, is_number, number, printed, real, sort_key

PRECISE = Context(prec=120)


def total(fields: list[str]) -> Fraction:
    return sum((number(field).value for field in fields), Fraction(0))


def exact_sum(fields: list[str]) -> str:
    places = [number(field).places for field in fields]
    return printed(total(fields), None if None in places else max(p or 0 for p in places))


def variance(fields: list[str]) -> Fraction:
    mean = total(fields) / len(fields)
    return sum(((number(field).value - mean) ** 2 for field in fields), Fraction(0)) / (len(fields) - 1)


def deviation(fields: list[str]) -> str:
    return real(float(PRECISE.sqrt(PRECISE.divide(*variance(fields).as_integer_ratio()))))


def quantile(fields: list[str], fraction: str) -> str:
    values = sorted(Fraction(Decimal(field)) for field in fields)
    point = len(values) * Fraction(fraction)
    low, high = max(math.ceil(point) - 1, 0), min(math.floor(point), len(values) - 1)
    return real((values[low] + values[high]) / 2)


def extreme_key(field: str) -> tuple[object, ...]:
    return group_key(field), isinstance(field, Real)


# By pattern: whether it needs numbers, how many values it needs, and its function of those not missing.
AGGREGATES: dict[str, tuple[bool, int, Callable[[list[str]], str]]] = {
    "count({})": (False, 0, lambda fields: str(len(fields))),
    "distinct({})": (False, 0, lambda fields: str(len(set(fields)))),
    "first({})": (False, 1, lambda fields: fields[0]),
    "last({})": (False, 1, lambda fields: fields[-1]),
    "min({})": (False, 1, lambda fields: min(fields, key=extreme_key)),
    "max({})": (False, 1, lambda fields: max(fields, key=extreme_key)),
    "sum({})": (True, 1, exact_sum),
    "mean({})": (True, 1, lambda fields: real(total(fields) / len(fields))),
    "var({})": (True, 2, lambda fields: real(variance(fields))),
    "std({})": (True, 2, deviation),
    "median({})": (True, 1, lambda fields: quantile(fields, "0.5")),
    "quantile({}, 0.1)": (True, 1, lambda fields: quantile(fields, "0.1")),
    "quantile({}, 1)": (True, 1, lambda fields: quantile(fields, "1")),
}


@dataclass
class Aggregate:
    text: str
    of_group: Callable[[list[Row]], str]


def random_aggregate(random: Random, table: Table, expressions: Expressions) -> Aggregate:
    if random.random() < 0.15:
        name = random.choice(table.columns)
        missing = Aggregate(f"missing({name})", lambda rows: str(sum(not row[name] for row in rows)))
        return random.choice([missing, Aggregate("count()", lambda rows: str(len(rows)))])
    pattern, (numeric, least, function) = random.choice(list(AGGREGATES.items()))
    numeric |= random.random() < 0.5
    argument = expressions.number(random.randrange(2)) if numeric else expressions.field()

    def present(rows: list[Row]) -> list[str]:
        return list(filter(None, map(argument.evaluate, rows)))

    mixed = pattern in ("min({})", "max({})") and len(set(map(is_number, present(table.rows)))) > 1

    def of_group(rows: list[Row]) -> str:
        if mixed:
            raise Stop(f"{argument.text} mixes numbers and text")
        fields = present(rows)
        return function(fields) if len(fields) >= least else ""

    return Aggregate(pattern.format(argument.text), of_group)


@dataclass
class Window:
    text: str
    of_group: Callable[[list[Row]], list[str]]
    needs_runs: bool = False  # Each key's records must be together.


def running(fields: list[str], step: Callable[[str, str], str]) -> list[str]:
    """Missing values leave the result as it was."""
    results = [""]
    for field in fields:
        results.append(step(results[-1], field) if field else results[-1])
    return results[1:]


def random_window(random: Random, expressions: Expressions) -> Window:
    field, amount = expressions.field(), expressions.number(0)
    n = random.randint(1, 3)

    def fields(rows: list[Row]) -> list[str]:
        return list(map(field.evaluate, rows))

    def cumulative(name: str, step: Callable[[str, str], str]) -> Window:
        return Window(f"{name}({amount.text})", lambda rows: running(list(map(amount.evaluate, rows)), step))

    return random.choice(
        [
            Window("row_number()", lambda rows: [str(i + 1) for i in range(len(rows))]),
            Window("is_first()", lambda rows: ["true"] + ["false"] * (len(rows) - 1)),
            Window("is_last()", lambda rows: ["false"] * (len(rows) - 1) + ["true"], needs_runs=True),
            Window(f"lag({field.text}, {n})", lambda rows: ([""] * n + fields(rows))[:-n]),
            Window(f"lead({field.text}, {n})", lambda rows: (fields(rows) + [""] * n)[n:], needs_runs=True),
            Window(f"fill({field.text})", lambda rows: running(fields(rows), lambda _, new: new)),
            cumulative("cumsum", lambda old, new: arithmetic("+", old or "0", new)),
            cumulative("cummin", lambda old, new: min(old or new, new, key=sort_key)),
            cumulative("cummax", lambda old, new: max(old or new, new, key=sort_key)),
        ]
    )
