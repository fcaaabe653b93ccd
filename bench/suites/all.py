"""Every suite that has a target, and then one table of figure against target."""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import ModuleType

from bench import chart, headlines, suites
from bench.headlines import Headline, Target


def targets(suite: ModuleType) -> list[Target]:
    return [value for value in vars(suite).values() if isinstance(value, Target)]


def is_charted(target: Target) -> bool:
    """A ratio in the hundreds would leave the other bars unreadable."""
    return target.unit == headlines.RATIO and 1 < target.goal <= 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--suites", type=lambda text: text.split(","), metavar="NAME,...", help="run only these")
    parser.add_argument(
        "--chart", type=Path, metavar="FILE", help="draw the ratios that aim above 1x, up to 10x, as an SVG chart"
    )


def run_suite(name: str, common: argparse.Namespace) -> list[Headline]:
    """With the options that all suites have, and the defaults of its own."""
    suite, parser = suites.by_name()[name], argparse.ArgumentParser()
    suites.add_own_arguments(suite, parser)
    suite.run(parser.parse_args([], common))
    return headlines.reported


def run_apart(name: str, options: argparse.Namespace) -> list[Headline]:
    """In a process of its own, so that no suite's peer holds memory or threads during the next."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(run_suite, name, options).result()


def run(options: argparse.Namespace) -> None:
    known = {name: targets(suite) for name, suite in suites.by_name().items() if targets(suite)}
    if unknown := set(options.suites or ()) - set(known):
        sys.exit(f"no suite with targets is named {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    failed = []
    for name in options.suites or known:
        print(f"\n=== {name} ===", flush=True)
        measured = {}
        try:
            measured = {headline.target: headline for headline in run_apart(name, options)}
        except Exception as error:  # noqa: BLE001 (one failure must not cost the other suites their figures)
            print(f"{name} failed: {error!r}")
            failed.append(name)
        headlines.reported += [measured.get(target, Headline(target, None)) for target in known[name]]
    charted = [line for line in headlines.reported if is_charted(line.target)]
    if options.chart and any(line.figure for line in charted):
        options.chart.write_text(chart.draw(charted))
    if failed:
        sys.exit(f"these suites failed: {', '.join(failed)}")
