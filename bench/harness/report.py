"""A suite's findings, as Markdown or JSON."""

import json
from dataclasses import asdict, dataclass, field

from .measure import Result


@dataclass
class Table:
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    ratios: dict[str, float] = field(default_factory=dict)
    results: dict[str, list[Result]] = field(default_factory=dict)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def markdown(table: Table, setting: dict[str, str]) -> str:
    rows = [table.columns, ["---"] * len(table.columns), *table.rows]
    versions = ", ".join(f"{name} {version}" for name, version in setting.items() if name != "Hardware")
    paragraphs = ["\n".join(f"| {' | '.join(row)} |" for row in rows), *table.notes,
                  f"Hardware: {setting['Hardware']}. Versions: {versions}."]
    return "\n\n".join(paragraphs + [f"FAULT: {fault}" for fault in table.faults])


def as_json(table: Table, setting: dict[str, str]) -> str:
    return json.dumps({"setting": setting} | asdict(table), indent=1) + "\n"
