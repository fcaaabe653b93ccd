"""The few figures of a suite that have a target. `bench/run all` gathers them into one table."""

from dataclasses import dataclass
from typing import NamedTuple

RATIO = "x"


@dataclass(frozen=True)
class Target:
    """A ratio to a peer, which must reach `goal`. With another unit, a figure that must stay within `goal`."""

    work: str
    goal: float
    worst: float | None = None  # the ratio that no single query may fall under
    unit: str = RATIO

    def report(self, figure: float | None, worst: float | None = None) -> None:
        if figure is not None:
            reported.append(Headline(self, figure, worst))

    def compare(self, ours: float | None, theirs: float | None) -> None:
        """Reports the ratio of two costs, if both were measured."""
        if ours and theirs:
            self.report(theirs / ours)


class Headline(NamedTuple):
    target: Target
    figure: float | None
    worst: float | None = None

    @property
    def met(self) -> bool:
        target = self.target
        if self.figure is None:
            return False
        if target.unit != RATIO:
            return self.figure <= target.goal
        return self.figure >= target.goal and (self.worst is None or self.worst >= (target.worst or 0))


reported: list[Headline] = []


def figure_text(figure: float | None, worst: float | None, unit: str) -> str:
    if figure is None:
        return "-"
    if unit != RATIO:
        return f"{round(figure, 2):g} {unit}"
    return f"{round(figure, 2):g}x" + (f", worst {round(worst, 2):g}x" if worst else "")


def print_headlines(headlines: list[Headline]) -> None:
    width = max((len(headline.target.work) for headline in headlines), default=0)
    print(f"\n{'Work':<{width}}{'measured':>24}{'target':>20}")
    for headline in headlines:
        target = headline.target
        measured = figure_text(headline.figure, headline.worst, target.unit)
        wanted = figure_text(target.goal, target.worst, target.unit)
        verdict = "met" if headline.met else "not measured" if headline.figure is None else "missed"
        print(f"{target.work:<{width}}{measured:>24}{wanted:>20}  {verdict}")
