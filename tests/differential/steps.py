"""Random programs. Each step adds its text and applies itself to the table that wring must then give."""

import itertools
from collections.abc import Callable, Iterable
from fractions import Fraction
from random import Random

from aggregates import random_aggregate, random_window
from expressions import Expressions, column
from tables import Row, Table
from values import Stop, decimal, group_key, half_away, sort_key

MAX_ROWS = 3000


def in_key_order(keys: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    return sorted(keys, key=lambda key: [group_key(field) for field in key])


def by(keys: list[str]) -> str:
    return f" by {', '.join(keys)}" if keys else ""


class Program:
    """`table` is the main input and `other` is other.csv. A step that does not apply adds nothing."""

    def __init__(self, random: Random, table: Table, other: Table) -> None:
        self.random = random
        self.table = table
        self.other = other
        self.views: list[str] = []
        self.steps: list[str] = []
        self.stops = False
        self.names = (f"c{i}" for i in itertools.count(1))
        choices: list[Callable[[], None]] = [
            *(self.where, self.assign, self.assign, self.keep, self.sort, self.pick, self.across),
            *(self.summarise, self.summarise, self.join, self.join, self.merge, self.append, self.slice),
            *(self.across, self.unpivot, self.freq),
        ]
        try:
            for _ in range(random.randint(1, 4)):
                random.choice(choices)()
            if not self.steps or random.random() < 0.05:
                self.pivot()
        except Stop:
            self.stops = True

    def text(self) -> str:
        return "; ".join([*self.views, " | ".join(self.steps or ["read"])])

    def expressions(self) -> Expressions:
        return Expressions(self.random, self.table)

    def some(self, names: list[str], least: int, most: int) -> list[str]:
        return self.random.sample(names, min(self.random.randint(least, most), len(names)))

    def keys(self, least: int, most: int) -> list[str]:
        usual = [name for name in self.table.exact() if name in ("k", "g")]
        return self.some(usual if usual and self.random.random() < 0.6 else self.table.exact(), least, most)

    def set_rows(self, rows: Iterable[Row], columns: list[str] | None = None) -> None:
        self.table = Table(columns or self.table.columns, list(rows))

    def where(self) -> None:
        test = self.expressions().test(2)
        self.steps.append(f"where {test.text}")
        self.set_rows(row for row in self.table.rows if test.evaluate(row) == "true")

    def assign(self) -> None:
        value = self.expressions().anything()
        new = self.random.random() < 0.6
        name = next(self.names) if new else self.random.choice(self.table.columns)
        self.steps.append(f"{'add' if new else 'set'} {name} = {value.text}")
        rows = (row | {name: value.evaluate(row)} for row in self.table.rows)
        self.set_rows(rows, self.table.columns + [name] * new)

    def keep(self) -> None:
        names = self.some(self.table.columns, 1, 5)
        rest = [name for name in self.table.columns if name not in names]
        drop = rest and self.random.random() < 0.3
        self.steps.append(f"{'drop' if drop else 'keep'} {', '.join(names)}")
        kept = rest if drop else names
        self.set_rows(({name: row[name] for name in kept} for row in self.table.rows), kept)

    def sort(self, names: list[str] | None = None) -> None:
        keys = [(column(name), False) for name in names or []]
        if not names:
            make = self.expressions()
            values = [make.field() if self.random.random() < 0.8 else make.number(1) for _ in range(3)]
            values = [value for value in values if not value.constant] or [make.field()]
            keys = [(value, self.random.random() < 0.4) for value in values[:self.random.randint(1, 3)]]
        self.steps.append("sort " + ", ".join(key.text + " desc" * descending for key, descending in keys))
        for key, descending in reversed(keys):
            self.table.rows.sort(key=lambda row: sort_key(key.evaluate(row)), reverse=descending)

    def pick(self) -> None:
        if not (keys := self.keys(1, 2)):
            return
        end, n = self.random.choice(["first", "last"]), self.random.choice([1, 1, 2, 5])
        self.steps.append(f"{end}{f' {n}' * (n > 1)}{by(keys)}")
        groups = self.table.groups(keys).values()
        kept = {id(row) for rows in groups for row in (rows[:n] if end == "first" else rows[-n:])}
        self.set_rows(row for row in self.table.rows if id(row) in kept)

    def slice(self) -> None:
        step, n = self.random.choice(["head", "tail", "skip"]), self.random.choice([0, 1, 5, 30, 200])
        self.steps.append(f"{step} {n}")
        rows = self.table.rows
        self.set_rows({"head": rows[:n], "tail": rows[max(len(rows) - n, 0):], "skip": rows[n:]}[step])

    def across(self) -> None:
        keys, name = self.keys(0, 2), next(self.names)
        window = random_window(self.random, self.expressions())
        if window.needs_runs and keys and self.random.random() < 0.8:
            self.sort(keys)
        self.steps.append(f"add {name} = {window.text}{by(keys)}")
        groups = self.table.groups(keys)
        runs = itertools.groupby(self.table.rows, lambda row: [row[key] for key in keys])
        if window.needs_runs and len(list(runs)) > len(groups):
            raise Stop("a key comes back")
        for rows in groups.values():
            for row, value in zip(rows, window.of_group(rows)):
                row[name] = value
        self.table.columns.append(name)

    def summarise(self) -> None:
        keys, make = self.keys(0, 3), self.expressions()
        count = self.random.randint(1, 4)
        aggregates = {next(self.names): random_aggregate(self.random, self.table, make) for _ in range(count)}
        mode = self.random.choice(["", "", " rollup", " cube"]) if keys and "_type" not in keys else ""
        listed = ", ".join(f"{name} = {a.text}" for name, a in aggregates.items())
        self.steps.append(f"summarise {listed}{by(keys)}{mode}")
        every = 2 ** len(keys) - 1
        rollup = sorted(every >> dropped << dropped for dropped in range(len(keys) + 1))
        rows = []
        for mask in {"": [every], " rollup": rollup, " cube": list(range(every + 1))}[mode]:
            used = [key for i, key in enumerate(keys) if mask >> (len(keys) - 1 - i) & 1]
            groups = self.table.groups(used) if used else {(): self.table.rows}
            for key in in_key_order(groups):
                row = {"_type": str(mask)} | dict.fromkeys(keys, "") | dict(zip(used, key))
                rows.append(row | {name: a.of_group(groups[key]) for name, a in aggregates.items()})
        self.set_rows(rows, ["_type"] * bool(mode) + keys + list(aggregates))

    def freq(self) -> None:
        keys = self.keys(1, 2)
        if not keys or {"count", "percent"} & set(keys):
            return
        self.steps.append(f"freq {', '.join(keys)}")
        groups = self.table.groups(keys)
        rows = []
        for key in sorted(in_key_order(groups), key=lambda key: -len(groups[key])):
            hundredths = half_away(Fraction(10000 * len(groups[key]), len(self.table.rows)))
            counts = {"count": str(len(groups[key])), "percent": decimal(Fraction(hundredths, 100), 2)}
            rows.append(dict(zip(keys, key)) | counts)
        self.set_rows(rows, keys + ["count", "percent"])

    def pivot(self) -> None:
        if len(self.table.exact()) < 2:
            return
        name, key = self.some(self.table.exact(), 2, 2)
        self.steps.append(f"where not is_missing({name})")
        self.set_rows(row for row in self.table.rows if row[name])
        headings = [heading for heading, in in_key_order(self.table.groups([name]))]
        if key in headings or len(headings) > 50:
            return
        aggregate = random_aggregate(self.random, self.table, self.expressions())
        self.steps.append(f"pivot {name} using {aggregate.text} by {key}")
        cells = {place: aggregate.of_group(rows) for place, rows in self.table.groups([key, name]).items()}
        keys = [value for value, in in_key_order(self.table.groups([key]))]
        wide = ({key: k} | {h: cells.get((k, h), "") for h in headings} for k in keys)
        self.set_rows(wide, [key] + headings)

    def unpivot(self) -> None:
        names = self.some(self.table.columns, 1, 3)
        rest = [name for name in self.table.columns if name not in names]
        if {"name", "value"} & set(rest) or len(self.table.rows) > MAX_ROWS:
            return
        self.steps.append(f"unpivot {', '.join(names)}")
        rows = (row | {"name": name, "value": row[name]} for row in self.table.rows for name in names)
        self.set_rows(rows, rest + ["name", "value"])

    def append(self) -> None:
        names = [name for name in self.other.columns if name in self.table.columns]
        if not names:
            return
        self.steps.append(f"keep {', '.join(names)}")
        self.steps.append(f"append {self.view('keep ' + ', '.join(reversed(names)))}")
        self.set_rows(map(dict, self.table.rows + self.other.rows), names)

    def view(self, step: str) -> str:
        self.views.append(f'view v{len(self.views)} = read "other.csv" | {step}')
        return f"v{len(self.views) - 1}"

    def shared_keys(self, most: int) -> list[str]:
        if any(name.endswith("_right") for name in self.table.columns):
            return []
        return self.some([name for name in ("k", "g", "id") if name in self.table.exact()], 1, most)

    def set_pairs(self, pairs: list[tuple[Row | None, Row | None]], keys: list[str]) -> None:
        left = self.table.columns
        renamed = {name: name + "_right" * (name in left) for name in self.other.columns if name not in keys}
        rows = []
        for a, b in pairs:
            row = a or dict.fromkeys(left, "") | {key: b[key] for key in keys if b}
            rows.append(row | {new: b[old] if b else "" for old, new in renamed.items()})
        self.set_rows(rows, left + list(renamed.values()))

    def join(self) -> None:
        keys = self.shared_keys(2)
        kind = self.random.choice(["", "left ", "right ", "full ", "semi ", "anti "])
        index = {key: rows for key, rows in self.other.groups(keys).items() if all(key)}
        matches = [(row, index.get(tuple(row[key] for key in keys), [])) for row in self.table.rows]
        if not keys or sum(len(found) for _, found in matches) > MAX_ROWS:
            return
        self.steps.append(f'join {kind}"other.csv" on {", ".join(keys)}')
        if kind in ("semi ", "anti "):
            self.set_rows(row for row, found in matches if bool(found) == (kind == "semi "))
            return
        pairs: list[tuple[Row | None, Row | None]] = []
        for row, found in matches:
            pairs += [(row, b) for b in found] or [(row, None)] * (kind in ("left ", "full "))
        if kind in ("right ", "full "):
            matched = {id(b) for _, b in pairs}
            pairs += [(None, b) for b in self.other.rows if id(b) not in matched]
        self.set_pairs(pairs, keys)

    def merge(self) -> None:
        if not (keys := self.shared_keys(1)):
            return
        self.sort(keys)
        self.steps.append(f"merge {self.view('sort ' + keys[0])}{by(keys)}")
        left, right = self.table.groups(keys), self.other.groups(keys)
        if len({sort_key(key) for key, in left | right}) < len(left | right):
            raise Stop("keys sort as equal but differ")
        pairs: list[tuple[Row | None, Row | None]] = []
        for key in in_key_order(left | right):
            a, b = left.get(key, []), right.get(key, [])
            if a and b and all(key):
                pairs += [(a[min(i, len(a) - 1)], b[min(i, len(b) - 1)]) for i in range(max(len(a), len(b)))]
            else:
                pairs += [(row, None) for row in a] + [(None, row) for row in b]
        self.set_pairs(pairs, keys)
