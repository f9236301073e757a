"""Tables, and random ones with the values that trouble flat-file tools."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random

from values import Real, is_number

Row = dict[str, str]

KEYS = ["", "7", "07", "7.0", "10", "9", "-1", "1e1", "a", "A", "b,c", "é", "12345678901234567891"]
TEXTS = ["", "x", "Zoë", "a,b", 'say "hi"', '"', "two\nlines", "cr\r\nlf", " padded ", "a-b-c", "N/A", "日本語"]
ODD_NUMBERS = ["0", "-0.0", "07", "7", "7.00", ".5", "2.", "+3", " 4 ", "1e3", "25E-3", "9223372036854775807"]


@dataclass
class Table:
    columns: list[str]
    rows: list[Row]

    def where(self, test: Callable[[str], bool]) -> list[str]:
        """The columns whose values, apart from missing ones, all pass."""
        return [name for name in self.columns if all(test(row[name]) for row in self.rows if row[name])]

    def numeric(self) -> list[str]:
        return self.where(is_number)

    def exact(self) -> list[str]:
        """Those without doubles. Keys are only bytes, so whether a double stays one there is left open."""
        return self.where(lambda field: not isinstance(field, Real))

    def groups(self, keys: list[str]) -> dict[tuple[str, ...], list[Row]]:
        groups: dict[tuple[str, ...], list[Row]] = {}
        for row in self.rows:
            groups.setdefault(tuple(row[key] for key in keys), []).append(row)
        return groups

    def lines(self) -> list[list[str]]:
        return [self.columns] + [[row[name] for name in self.columns] for row in self.rows]


def key_maker(random: Random, size: int) -> Callable[[], str]:
    prefix = random.choice(["", "", "k", "a long prefix that all the keys share/"])
    return random.choice(
        [
            lambda: random.choice(KEYS),
            lambda: random.choice(["", "a", "b", "c"]),
            lambda: f"{prefix}{random.randrange(size + 1)}",
            lambda: f"{prefix}{int(random.paretovariate(1))}" if random.random() < 0.95 else "",
        ]
    )


def number_maker(random: Random) -> Callable[[], str]:
    styles: list[Callable[[], str]] = [
        lambda: str(random.randint(-3, 12)),
        lambda: f"{random.uniform(-100, 1000):.2f}",
        lambda: f"{random.gauss(0, 1) * 10 ** random.randint(-6, 6):.15g}",
        lambda: f"{random.randint(-10**20, 10**20)}.{random.randrange(1000)}",
        lambda: random.choice(ODD_NUMBERS),
    ]
    chosen = random.choices(styles, [4, 4, 2, 1, 2], k=2)
    missing = random.choice([0, 0.1, 0.1, 0.7])
    return lambda: "" if random.random() < missing else random.choice(chosen)()


def random_table(random: Random, numbers: list[str]) -> Table:
    size = random.choice([0, 1, 3, 10, 10, 40, 40, 150, 150, 600])
    makers = {"k": key_maker(random, size), "g": key_maker(random, 4)}
    makers |= {name: number_maker(random) for name in numbers}
    makers["t"] = lambda: random.choice(TEXTS) * random.choice([1, 1, 1, 2, 30])
    rows = [{"id": str(i)} | {name: make() for name, make in makers.items()} for i in range(size)]
    return Table(["id", *makers], rows)


def as_csv(table: Table, random: Random) -> bytes:
    needless_quotes = random.choice([0, 0, 0.2, 1])

    def line(fields: Iterable[str]) -> str:
        return ",".join(
            '"' + field.replace('"', '""') + '"'
            if random.random() < needless_quotes or any(special in field for special in ',"\r\n')
            else field
            for field in fields
        )

    line_end = random.choice(["\n", "\n", "\r\n"])
    return (line_end.join(map(line, table.lines())) + random.choice([line_end, line_end, ""])).encode()
