"""Writes quadrop/_flags.pyi, which tells editors and type checkers the flags of the installed package."""

from pathlib import Path

import quadrop

STUB = Path(__file__).parent / "quadrop" / "_flags.pyi"
HEAD = """\
# The library's flags. `python -I python/write_stub.py` writes this file.
from collections.abc import Iterable
from typing import Literal, TypedDict

from quadrop._keywords import Count, Path, Words
from quadrop._model import ModelLike
"""


def stub() -> str:
    jobs = {}
    for name in quadrop.__all__:
        flags = getattr(quadrop.Bot.__init__ if name == "Bot" else getattr(quadrop, name), "flags", {})
        if flags:
            jobs[name.title().replace("_", "")] = [
                f"    {key}: {flag.annotation}\n" for key, flag in flags.items()
            ]
    shared = [line for line in jobs["Versus"] if line in jobs["Bot"]]
    text = f"{HEAD}\nclass _Playing(TypedDict, total=False):\n{''.join(shared)}"
    for name, lines in jobs.items():
        base, inherited = ("_Playing", shared) if set(shared) <= set(lines) else ("TypedDict", [])
        own = "".join(line for line in lines if line not in inherited)
        text += f"\nclass {name}({base}, total=False):\n{own}"
    return text


if __name__ == "__main__":
    STUB.write_text(stub(), newline="\n")
