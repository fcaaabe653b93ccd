"""Repeats a piece of work with its first allocation failing, then its second, and so on until none is left."""

import ctypes as c
import mmap
import subprocess
from collections.abc import Callable
from pathlib import Path

STACK_DEPTH = 12
SITE_SLOTS = 1 << 15


class Switch(c.Structure):
    """As in failing.c."""

    _fields_ = [
        ("countdown", c.c_int64),
        ("live", c.c_int64),
        ("stack", c.c_int64 * STACK_DEPTH),
        ("visit", c.c_int64),
        ("attempt", c.c_int64),
        ("sites", c.c_int64 * 4 * SITE_SLOTS),
    ]


class Allocations:
    """The allocations of one program or library, which must be started with `environment`."""

    def __init__(self, program: Path, directory: Path) -> None:
        path = directory / "allocations"
        path.write_bytes(bytes(c.sizeof(Switch)))
        with path.open("r+b") as file:
            self.switch = Switch.from_buffer(mmap.mmap(file.fileno(), 0))
        self.program, self.environment, self.failed = program, {"ASHLAR_ALLOCATIONS": str(path)}, 0

    def callers(self, stack: tuple[int, ...]) -> str:
        addresses = [hex(address - 1) for address in stack if 0 < address < 2**30]
        command = ["addr2line", "--functions", "--inlines", "--pretty-print", "--basenames", "-e", str(self.program)]
        lines = subprocess.check_output(command + addresses, text=True).replace(" (inlined by) ", "").splitlines()
        plumbing = ("failing.c", "arena.", "context.", "block.c", "??")
        return " < ".join([line for line in lines if not any(name in line for name in plumbing)][:6])

    def sweep(self, attempt: Callable[[], object], judge: Callable[[object, bool], str | None], visit: int = 0) -> None:
        """`judge` gets what `attempt` returned or raised, and whether an allocation failed. It names any fault.

        Long work repeats itself. With `visit`, each place that allocates fails once, when it is reached that often.
        """
        faults: dict[tuple[int, ...], str] = {}
        number, has_failed = 0, True
        while has_failed:
            number += 1
            self.switch.attempt += 1
            self.switch.visit, self.switch.countdown = visit, 1 if visit else number
            try:
                outcome = attempt()
            except Exception as error:  # noqa: BLE001 (the judge sees it)
                outcome = error
            has_failed, self.switch.countdown = self.switch.countdown <= 0, 0
            self.failed += has_failed
            if fault := judge(outcome, has_failed):
                faults.setdefault(tuple(self.switch.stack[:9]) if has_failed else (), f"allocation {number}: {fault}")
        assert number > 1 or visit > 1, "the work allocates nothing"
        assert not faults, "\n".join(f"{fault}\n    {stack and self.callers(stack)}" for stack, fault in faults.items())
