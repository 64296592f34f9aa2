// What an analysis found: the ranked moves, the planned line and any perfect clear.

import type { Analysed, Cells, Move } from "../results";
import { gallery, piece } from "../ui/board";
import { box, button, card, copyable, counted, figure, quiet, row, table } from "../ui/dom";

const KEYS: Record<string, string> = { left: "←", right: "→", down: "↓", cw: "↻", ccw: "↺" };

/** A run of one key is written once, with its count. */
function keyList(keys: string[]): string {
  const runs = `${keys.join(" ")} `.match(/(\S+ )\1*/g) ?? [];
  const written = runs.map((run) => run.trim().split(" "));
  return written
    .map(([key = "", ...rest]) => (KEYS[key] ?? key) + (rest.length ? `×${rest.length + 1}` : ""))
    .join(" ");
}

function clearName({ piece, spin = "none", cleared }: Move): string {
  const name = ["", "single", "double", "triple", "tetris"][cleared];
  return `${spin === "none" ? "" : `${spin === "mini" ? "mini " : ""}${piece}-spin`} ${name}`.trim();
}

function steps(pictures: Cells[], moves: Move[] = []): HTMLElement {
  const caption = (move?: Move): string[] =>
    move ? [clearName(move), move.attack ? `attack ${move.attack}` : ""] : [];
  return gallery(pictures.map((cells, step) => ({ cells, caption: [`Move ${step + 1}`, ...caption(moves[step])] })));
}

function ranking({ analysis: { moves }, moves: pictures }: Analysed, onChoose: (picture?: Cells) => void): HTMLElement {
  const hasAttack = moves[0]?.attack !== undefined;
  const choose = (chosen: number): void => {
    for (const [place, line] of rows.entries()) {
      line.ariaCurrent = place === chosen ? "true" : null;
      // The list is one stop for Tab, and the arrows move within it.
      line.querySelector("button")?.setAttribute("tabindex", place === chosen ? "0" : "-1");
    }
    onChoose(pictures[chosen]);
  };
  const rows = moves.map((move, place) => {
    const rank = button(String(place + 1), () => {}, "plain");
    rank.ariaLabel = `Show move ${place + 1}`;
    const attack = hasAttack ? [String(move.attack)] : [];
    const line = row(
      rank,
      piece(move.piece),
      figure(move.value ?? 0),
      ...attack,
      clearName(move),
      keyList(move.keys ?? []),
    );
    line.addEventListener("click", () => choose(place));
    rank.addEventListener("focus", () => choose(place));
    rank.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (step) event.preventDefault();
      if (step) rows[place + step]?.querySelector("button")?.focus();
    });
    return line;
  });
  choose(0);
  const headings = ["#", "Piece", "Value", ...(hasAttack ? ["Attack"] : []), "Clear", "Keys"];
  return card(counted(moves.length, "move"), box("ranking", table(headings, rows)));
}

/** `onChoose` is given the board with the move that is picked, at first the best. */
export function findings(found: Analysed, onChoose: (picture?: Cells) => void): HTMLElement[] {
  if (!found.moves.length) return [card("Moves", quiet("The piece has no legal move."))];
  const { line, fumen, perfect_clear: perfect } = found.analysis;
  const attack = line ? `, for ${line.reduce((sum, move) => sum + (move.attack ?? 0), 0)} attack` : "";
  const code = fumen ? copyable("Fumen", fumen) : quiet("This board is too tall for a fumen.");
  const cards = [ranking(found, onChoose), card(`The planned line${attack}`, steps(found.line, line), code)];
  if (perfect) {
    const title = `A perfect clear in ${counted(perfect.solution.length, "move")}`;
    cards.unshift(card(title, steps(found.perfect, perfect.solution), copyable("Fumen", perfect.fumen)));
  } else if (line) {
    const words =
      perfect === null ? "The known pieces make no perfect clear." : "A quick search found no perfect clear.";
    cards.push(quiet(words));
  }
  return cards;
}
