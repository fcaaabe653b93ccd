"""Ratios as a bar chart in SVG. It has no background, and its colours read on both light and dark pages."""

from collections.abc import Sequence
from xml.sax.saxutils import escape

from bench.headlines import Headline

INK, BAR = "#7d8590", "#2f81f7"
ROW_HEIGHT, BAR_HEIGHT, BAR_WIDTH, CHARACTER_WIDTH, FIGURE_WIDTH, GAP = 24, 14, 340, 7, 56, 8


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(headlines: Sequence[Headline]) -> str:
    ratios = [(headline.target.work, headline.figure) for headline in headlines if headline.figure]
    left = CHARACTER_WIDTH * max(len(work) for work, _ in ratios) + GAP
    scale = BAR_WIDTH / max(1.0, *(ratio for _, ratio in ratios))
    bottom, parity = ROW_HEIGHT * len(ratios), left + scale
    shapes = []
    for row, (work, ratio) in enumerate(ratios):
        top, length = row * ROW_HEIGHT + (ROW_HEIGHT - BAR_HEIGHT) // 2, ratio * scale
        baseline = top + BAR_HEIGHT - 2
        shapes += [
            text(left - GAP, baseline, work, "end"),
            f'<rect x="{left}" y="{top}" width="{length:.0f}" height="{BAR_HEIGHT}" fill="{BAR}"/>',
            text(max(left + length, parity) + GAP, baseline, f"{ratio:.1f}x"),
        ]
    shapes += [
        f'<path d="M{parity:.0f} 0V{bottom}" stroke="{INK}" stroke-dasharray="3"/>',
        text(parity, bottom + ROW_HEIGHT - GAP, "1x: the best peer", "middle"),
    ]
    size = f'width="{left + BAR_WIDTH + FIGURE_WIDTH}" height="{bottom + ROW_HEIGHT}"'
    style = f'font-family="sans-serif" font-size="13" fill="{INK}"'
    title = "<title>How many times faster Ashlar is than its best peer</title>"
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', title, *shapes, "</svg>\n"])
