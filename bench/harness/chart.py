"""Draws each job's ratio to its fastest peer as a bar, in SVG."""

from html import escape

from .report import Table

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 150, 60, 60, 24


def draw_chart(table: Table) -> str:
    height = TOP + ROW * len(table.ratios) + 12
    unit = (WIDTH - LEFT - RIGHT) / max([1, *table.ratios.values()])
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="16" y="26" font-size="16" font-weight="bold">'
        "wring's speed, as a multiple of the fastest peer's</text>",
        f'<text x="{LEFT + unit:.1f}" y="{TOP - 10}" text-anchor="middle" fill="#666">fastest peer</text>',
    ]
    for row, (name, ratio) in enumerate(sorted(table.ratios.items(), key=lambda item: -item[1])):
        y = TOP + row * ROW
        colour = "#3b78b8" if ratio >= 1 else "#c8553d"
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{ratio * unit:.1f}" height="18" fill="{colour}"/>',
            f'<text x="{LEFT + max(ratio, 1) * unit + 6:.1f}" y="{y + 14}">{ratio:.1f}x</text>',
        ]
    parity = f'<path d="M{LEFT + unit:.1f} {TOP - 5}V{height - 12}" stroke="#222" stroke-dasharray="3 3"/>'
    return "\n".join([*parts, parity, "</svg>\n"])
