"""An engine for guideline and reference rules, for the tests of `check --engine`. It gives no features."""

import json
import sys

BOXES = dict(I="..../..../####/....", O="##/##", T=".../###/.#.", S=".../##./.##", Z=".../.##/##.")
BOXES |= dict(J=".../###/#..", L=".../###/..#")
# The kicks of a clockwise turn from each orientation. The turn back tries their opposites.
KICKS = [[(0, 0), (a, 0), (a, b), (0, -2 * b), (a, -2 * b)] for a, b in [(-1, 1), (1, -1), (1, 1), (-1, -1)]]
I_KICKS = [[(0, 0), (-2, 0), (1, 0), (-2, -1), (1, 2)], [(0, 0), (-1, 0), (2, 0), (-1, 2), (2, -1)]]
I_KICKS += [[(-x, -y) for x, y in kicks] for kicks in I_KICKS]
Pose = tuple[int, int, int]
Cells = tuple[tuple[int, int], ...]


def attack(lines: int, spin: int, is_perfect: bool, combo: int = 0, back_to_back: int = 0) -> int:
    base = 4 if lines == 4 else 2 * lines if spin == 2 else lines - 1
    bonus = bool(back_to_back and (spin or lines == 4)) + (min(combo // 2, 4) if combo < 11 else 5)
    return 10 if is_perfect else base + bonus if lines else 0


def moves(
    rules: str, height: int, board: list[int], piece: str, tucks: bool = True, **streak: int
) -> list[object]:
    box = BOXES[piece].split("/")
    side, rows = len(box), board + [0] * (40 - len(board))
    shapes = [[(x, y) for y in range(side) for x in range(side) if box[y][x] == "#"]]
    for _ in range(3):
        shapes.append([(y, side - 1 - x) for x, y in shapes[-1]])

    def cells(pose: Pose) -> Cells:
        return tuple(sorted((pose[1] + x, pose[2] + y) for x, y in shapes[pose[0]]))

    def fits(pose: Pose) -> bool:
        return all(0 <= x < 10 and y >= 0 and not rows[y] >> x & 1 for x, y in cells(pose))

    def steps(turns: int, x: int, y: int) -> list[list[Pose]]:
        kicks, back = I_KICKS if piece == "I" else KICKS, (turns + 3) % 4
        right = [((turns + 1) % 4, x + a, y + b) for a, b in kicks[turns]]
        left = [(back, x - a, y - b) for a, b in kicks[back]]
        steered = [[(turns, x - 1, y)], [(turns, x + 1, y)], right, left]
        return [[(turns, x, y - 1)], *(steered if rules == "guideline" else [])]

    def spin(turns: int, x: int, y: int, kick: int) -> int:
        corners = [(x, y + 2), (x + 2, y + 2), (x + 2, y), (x, y)]
        filled = [not 0 <= a < 10 or b < 0 or rows[b] >> a & 1 for a, b in corners]
        is_full = kick == 4 or (filled[turns] and filled[(turns + 1) % 4])
        return 0 if piece != "T" or sum(filled) < 3 else 2 if is_full else 1

    spins: dict[Cells, int] = {}
    if rules == "guideline":
        spawn = [
            (0, 4 if piece == "O" else 3, y - min(y for _, y in shapes[0])) for y in (height - 1, height)
        ]
        waiting = [pose for pose in spawn if fits(pose)][:1]
    else:
        turnings = range(2 if piece in "ISZ" else 4)
        waiting = list(filter(fits, [(turns, x, height - side) for turns in turnings for x in range(-3, 10)]))
    seen = set(waiting)
    while waiting:
        for tries in steps(*waiting.pop()):
            pose = next(filter(fits, tries), None)
            if pose and len(tries) > 1:
                spins[cells(pose)] = max(spins.get(cells(pose), 0), spin(*pose, tries.index(pose)))
            if pose and pose not in seen:
                seen.add(pose)
                waiting.append(pose)
    found: list[object] = []
    for rest in sorted({cells(pose) for pose in seen if not fits((pose[0], pose[1], pose[2] - 1))}):
        is_covered = any(row >> x & 1 for x, y in rest for row in rows[y:])
        if any(y < height for _, y in rest) and (tucks or not is_covered):
            locked = [row | sum(1 << x for x, at in rest if at == y) for y, row in enumerate(rows)]
            after = [row for row in locked if row != 1023]
            move = {"cells": rest, "after": after, "over": rules == "reference" and after[19] > 0}
            if rules == "guideline":
                best = spins.get(rest, 0)
                move["spin"] = ["none", "mini", "full"][best]
                move["attack"] = attack(len(locked) - len(after), best, not any(after), **streak)
            found.append(move)
    return found


for line in sys.stdin:
    print(json.dumps({"moves": moves(**json.loads(line))}), flush=True)
