"""A plain engine for classic rules. Check it, or a copy with your own code in it:

quadrop check --engine "python3 examples/engine.py"

Each line that it reads has `rules`, `height`, `board` and `piece`. It answers with a line that lists every
legal move under `moves`. A move needs only its `cells`. These are compared if it has them: `cleared`,
`after`, `over` and `features`, and under guideline rules also

- `spin`: "none", "mini" or "full", the best of any way onto those cells. A move that clears nothing may
  always say "none".
- `attack`: the rows that it sends. With --streaks, each line also has the `combo` and the `back_to_back`
  before the move.
"""

import json
import sys
from itertools import pairwise

Cells = list[tuple[int, int]]  # Each is (x, y), from the bottom left corner.
WIDTH = 10
FULL = (1 << WIDTH) - 1  # A row is a mask with bit x for column x, and a board starts with its bottom row.
SHAPES = dict(I="####", O="##/##", T="###/.#.", S="##./.##", Z=".##/##.", J="###/#..", L="###/..#")


def rotations(piece: str) -> list[Cells]:
    rows = SHAPES[piece].split("/")
    cells = [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]
    found: list[Cells] = []
    while sorted(cells) not in found:
        found.append(sorted(cells))
        right = max(x for x, _ in cells)
        cells = [(y, right - x) for x, y in cells]
    return found


def heights(rows: list[int]) -> list[int]:
    return [max((y + 1 for y, row in enumerate(rows) if row >> x & 1), default=0) for x in range(WIDTH)]


def lock(board: list[int], height: int, cells: Cells) -> dict[str, object]:
    rows = board + [0] * (height - len(board))
    for x, y in cells:
        rows[y] |= 1 << x
    full = [y for y, row in enumerate(rows) if row == FULL]
    after = [row for y, row in enumerate(rows) if y not in full] + [0] * len(full)
    features = {
        "landing_height": (min(y for _, y in cells) + max(y for _, y in cells)) / 2,
        "eroded_cells": len(full) * sum(y in full for _, y in cells),
        **describe(after),
    }
    return {"cells": cells, "cleared": len(full), "after": after, "features": features}


def describe(rows: list[int]) -> dict[str, int]:
    tops = heights(rows)
    return {
        "holes": sum(tops) - sum(row.bit_count() for row in rows),
        "bumpiness": sum(abs(left - right) for left, right in pairwise(tops)),
        # The walls and the floor count as filled, and the space above the board as empty.
        "row_transitions": sum(((row << 1 | 1) ^ (row | 1 << WIDTH)).bit_count() for row in rows),
        "column_transitions": sum((below ^ above).bit_count() for below, above in pairwise([FULL, *rows, 0])),
    }


def moves(board: list[int], height: int, piece: str) -> list[dict[str, object]]:
    tops, found = heights(board), []
    for shape in rotations(piece):
        for left in range(WIDTH - max(x for x, _ in shape)):
            bottom = max(tops[left + x] - y for x, y in shape)
            cells = [(left + x, bottom + y) for x, y in shape]
            if all(y < height for _, y in cells):
                found.append(lock(board, height, cells))
    return found


for line in sys.stdin:
    asked = json.loads(line)
    if asked["rules"] != "classic":
        sys.exit("this engine knows only classic rules")
    print(json.dumps({"moves": moves(asked["board"], asked["height"], asked["piece"])}), flush=True)
