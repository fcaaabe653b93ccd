"""A server whose disk can be made to fail, or to lose what was not synced. shim.c is the other half."""

import shutil
from pathlib import Path

from tests.support.paths import BUILD
from tests.support.server import Server

SHIM = BUILD / "tests" / "faults" / ".libs" / "shim.so"
WATCHED = ("catalog.db", "log", "parts")


class FaultyServer(Server):
    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        if not SHIM.exists():
            raise FileNotFoundError(f"{SHIM} is not built; run scripts/test faults")
        self.shadow = directory / "shadow"
        self.env |= {"LD_PRELOAD": str(SHIM), "FAULT_DATA": str(self.data_dir), "FAULT_SHADOW": str(self.shadow)}
        self.erase()

    @property
    def fault_fired(self) -> bool:
        return (self.shadow / "fired").exists()

    def set_fault(self, kind: str = "", call: int = 0) -> None:
        """For the next start."""
        self.env |= {"FAULT_KIND": kind, "FAULT_AT": str(call)}

    def erase(self) -> None:
        shutil.rmtree(self.data_dir, ignore_errors=True)
        self.data_dir.mkdir(mode=0o700)
        self._take_as_synced()

    def cut_power(self) -> None:
        """Kills the server, and leaves only the names and the bytes that it had synced."""
        self.kill()
        survivor = self.directory / "survivor"
        self._restore(self.data_dir.stat().st_ino, survivor)
        for path in self.data_dir.iterdir():
            if not path.name.startswith(WATCHED):
                path.rename(survivor / path.name)
        shutil.rmtree(self.data_dir)
        survivor.rename(self.data_dir)
        self._take_as_synced()

    def _synced(self, inode: object) -> bytes:
        copy = self.shadow / str(inode)
        return copy.read_bytes() if copy.exists() else b""

    def _restore(self, inode: object, directory: Path) -> None:
        directory.mkdir(mode=0o700)
        for line in self._synced(inode).decode().splitlines():
            child, name = line.split(" ", 1)
            if directory.parent == self.directory and not name.startswith(WATCHED):
                continue
            if name.endswith("/"):
                self._restore(child, directory / name)
            else:
                (directory / name).write_bytes(self._synced(child))

    def _take_as_synced(self) -> None:
        shutil.rmtree(self.shadow, ignore_errors=True)
        self.shadow.mkdir()
        for path in [self.data_dir, *self.data_dir.rglob("*")]:
            copy = self.shadow / str(path.stat().st_ino)
            if path.is_dir():
                lines = [f"{child.stat().st_ino} {child.name}{'/' * child.is_dir()}\n" for child in path.iterdir()]
                copy.write_text("".join(lines))
            else:
                copy.write_bytes(path.read_bytes())
                copy.with_suffix(".pin").hardlink_to(path)
