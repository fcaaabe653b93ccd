"""ODBC's numeric constants, read from the system's headers."""

import re
import subprocess
from types import SimpleNamespace


def read_constants():
    macros = subprocess.run(
        ["gcc", "-dM", "-E", "-"], input="#include <sqlext.h>\n", capture_output=True, text=True, check=True
    ).stdout
    definitions = dict(re.findall(r"^#define (SQL_\w+) (.+)$", macros, re.MULTILINE))

    def value_of(text):
        """The headers use only literals, other names, sums and unions. Anything else gives None."""
        terms = []
        for term in re.split(r"[+|]", re.sub(r"[() ]", "", text)):
            literal = re.fullmatch(r"(-?(?:0x[0-9A-Fa-f]+|\d+))U?L?", term)
            terms.append(
                int(literal[1], 16 if "x" in term else 10)
                if literal
                else value_of(definitions[term])
                if term in definitions
                else None
            )
        return None if None in terms else sum(terms)

    return {name.removeprefix("SQL_"): value_of(text) for name, text in definitions.items()}


SQL = SimpleNamespace(**read_constants())
