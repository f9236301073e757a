"""Random expressions: the text that wring gets, and the function that says what it must give."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from tables import Row, Table
from values import COMPARISONS, OPERATORS, arithmetic, compare, is_number, number, printed, rounded, sort_key


@dataclass
class Expr:
    text: str
    evaluate: Callable[[Row], str]
    constant: bool = False


def column(name: str) -> Expr:
    return Expr(name, lambda row: row[name])


def literal(value: object) -> Expr:
    return Expr(f'"{value}"' if isinstance(value, str) else str(value), lambda _: str(value), True)


def combined(pattern: str, function: Callable[..., object], *arguments: Expr) -> Expr:
    def evaluate(row: Row) -> str:
        result = function(*(argument.evaluate(row) for argument in arguments))
        return result if isinstance(result, str) else str(result).lower()

    text = pattern.format(*(argument.text for argument in arguments))
    return Expr(text, evaluate, all(argument.constant for argument in arguments))


def absolute(field: str) -> str:
    return field and printed(abs(number(field).value), number(field).places)


def capped(field: str) -> str:
    return rounded(min(field or "1", "5", key=sort_key), 1)


def choice(test: str, yes: str, no: str) -> str:
    return yes if test == "true" else no


class Expressions:
    """Makes expressions that are valid for a table."""

    def __init__(self, random: Random, table: Table) -> None:
        self.random = random
        self.columns = table.columns
        self.numeric = table.numeric()

    def anything(self) -> Expr:
        return self.random.choice([self.number, self.number, self.text, self.test])(2)

    def field(self) -> Expr:
        return column(self.random.choice(self.columns))

    def number(self, depth: int) -> Expr:
        random = self.random
        if depth == 0 or random.random() < 0.2:
            if self.numeric and random.random() < 0.8:
                return column(random.choice(self.numeric))
            return literal(random.choice([0, 1, 3, 7, 2.5, 0.01]))
        a, b = self.number(depth - 1), self.number(depth - 1)
        if random.random() < 0.5:
            symbol = random.choice(list(OPERATORS))
            return combined(f"({{}} {symbol} {{}})", functools.partial(arithmetic, symbol), a, b)
        places = random.randint(-1, 3)
        return random.choice(
            [
                combined(f"round({{}}, {places})", lambda x: rounded(x, places), a),
                combined("floor({})", lambda x: rounded(x, 0, math.floor), a),
                combined("ceil({})", lambda x: rounded(x, 0, math.ceil), a),
                combined("abs({})", absolute, a),
                combined("coalesce({}, {})", lambda x, y: x or y, a, b),
                combined("if({}, {}, {})", choice, self.test(depth - 1), a, b),
                combined('length(concat("é", {}))', lambda x: str(len(x) + 1), self.field()),
                combined("round(least(coalesce({}, 1), 5), 1)", capped, a),
            ]
        )

    def text(self, depth: int) -> Expr:
        if depth == 0:
            return self.field()
        a = self.text(self.random.randrange(depth))
        n = self.random.randint(1, 3)
        return self.random.choice(
            [
                combined("upper({})", str.upper, a),
                combined("lower({})", str.lower, a),
                combined("trim({})", str.strip, a),
                combined(f"substr({{}}, {n}, 4)", lambda x: x[n - 1:][:4], a),
                combined('concat({}, "/", {})', "{}/{}".format, a, self.field()),
                combined('replace({}, "a", "<,>")', lambda x: x.replace("a", "<,>"), a),
                combined(f'split_part({{}}, "-", {n})', lambda x: (x.split("-") + [""] * n)[n - 1], a),
                combined('lpad(concat("_", substr({}, 1, 3)), 5, "*")', lambda x: f"{'_' + x[:3]:*>5}", a),
            ]
        )

    def test(self, depth: int) -> Expr:
        random = self.random
        if depth > 0 and random.random() < 0.4:
            tests = self.test(depth - 1), self.test(depth - 1)
            return random.choice(
                [
                    combined("({} and {})", lambda x, y: x == y == "true", *tests),
                    combined("({} or {})", lambda x, y: "true" in (x, y), *tests),
                    combined("(not {})", lambda x: x == "false", tests[0]),
                ]
            )
        symbol = random.choice(list(COMPARISONS))
        pattern = f"({{}} {symbol} {{}})"
        word = literal(random.choice(["7", "a", "é", "1", "b"]))
        field = self.field()
        listed = [sort_key(item) for item in ("7", "a", "")]
        if random.random() < 0.4:
            numbers = self.number(depth), self.number(0)
            return combined(pattern, lambda x, y: compare(symbol, x, y, False), *numbers)
        return random.choice(
            [
                combined(pattern, lambda x, y: compare(symbol, x, y, True), field, word),
                combined("({} == {})", lambda x, y: compare("==", x, y, False), field, self.field()),
                combined('({} in (7, "a", ""))', lambda x: sort_key(x) in listed, field),
                combined("is_missing({})", lambda x: not x, field),
                combined("is_number({})", is_number, field),
                combined("contains({}, {})", lambda x, y: y in x, field, word),
                combined("starts_with({}, {})", str.startswith, field, word),
                combined("ends_with({}, {})", str.endswith, field, word),
            ]
        )
