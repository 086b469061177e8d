"""Panels of bars as an SVG picture, with no background, in colours that show on light and dark pages."""

from xml.sax.saxutils import escape

NAMES_WIDTH = 170
PANEL_WIDTH = 215
BAR_WIDTH = 150
ROW_HEIGHT = 24
TOP = 44
INK = "#77818c"
ACCENT = "#e0562f"


def bar_plot(names: list[str], panels: dict[tuple[str, str], list[float]]) -> str:
    """Each panel has a title, a line below that, and a value for each name. The first name stands out."""

    def text(x: float, y: int, words: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y}"{style}>{escape(words)}</text>'

    styles = [f' fill="{ACCENT}" font-weight="600"', *[""] * (len(names) - 1)]
    parts = [text(0, TOP + row * ROW_HEIGHT + 13, name, styles[row]) for row, name in enumerate(names)]
    for column, ((title, subtitle), values) in enumerate(panels.items()):
        x = NAMES_WIDTH + column * PANEL_WIDTH
        parts += [text(x, 14, title, ' font-weight="600"'), text(x, 31, subtitle, ' font-size="12"')]
        for row, value in enumerate(values):
            y, length = TOP + row * ROW_HEIGHT, BAR_WIDTH * value / max(values)
            paint = 'opacity=".5"' if row else f'fill="{ACCENT}"'
            parts.append(f'<rect x="{x}" y="{y}" width="{length:.1f}" height="16" rx="2" {paint}/>')
            parts.append(text(x + length + 6, y + 13, f"{value:.{2 if value < 10 else 1}f}", styles[row]))
    width, height = NAMES_WIDTH + len(panels) * PANEL_WIDTH, TOP + len(names) * ROW_HEIGHT
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="system-ui, sans-serif" font-size="13" fill="{INK}">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
