"""Side-by-side tables. Less is better in every figure, so a ratio above 1 is a win for Ashlar."""

import statistics

from bench.headlines import Target


class Table:
    """Prints each row as it arrives. A missing figure is None or 0."""

    def __init__(self, title: str, peer: str = "DuckDB") -> None:
        self.rows: list[tuple[float | None, float | None]] = []
        print(f"\n{title:<36}{'Ashlar':>12}{peer:>12}{'ratio':>10}")

    def add(self, label: str, ours: float | None, theirs: float | None, note: str = "") -> None:
        self.rows.append((ours, theirs))
        figures = "".join(f"{figure:>12.3f}" if figure else f"{'-':>12}" for figure in (ours, theirs))
        ratio = f"{theirs / ours:.2f}x" if ours and theirs else "-"
        print(f"{label:<36}{figures}{ratio:>10}  {note}".rstrip())

    def add_geometric_mean(self, target: Target | None = None) -> None:
        ours, theirs = ([figure for row in self.rows if (figure := row[side])] for side in (0, 1))
        ratios = [peer / own for own, peer in self.rows if own and peer]
        if target and ratios:
            target.report(statistics.geometric_mean(ratios), min(ratios))
        self.add(
            "geometric mean",
            statistics.geometric_mean(ours) if ours else None,
            statistics.geometric_mean(theirs) if theirs else None,
            f"worst {min(ratios):.2f}x" if ratios else "",
        )
