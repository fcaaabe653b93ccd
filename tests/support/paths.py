"""Where the sources, the build and the outside corpora are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASHLAR_BUILD") or ROOT / "build").resolve()
ASHLAR = Path(os.environ.get("ASHLAR_PROGRAM") or BUILD / "ashlar")
DRIVER = BUILD / ".libs" / "libashlarodbc.so"
CORPORA = Path(os.environ["ASHLAR_CORPORA"]).resolve() if os.environ.get("ASHLAR_CORPORA") else None
