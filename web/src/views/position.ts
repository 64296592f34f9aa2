// A position as settings, which a link carries.

import type { Cells, Position } from "../results";
import { rowsOf } from "../ui/board";

export const START = {
  /** Rows from the top down, between hyphens. A link may have any text that `analyze` reads. */
  board: "XXXXX.....-XXXX...XXX-XXXXX.XXXX",
  queue: "TIOLJS",
  hold: "",
  rules: "guideline",
  height: "",
  combo: "",
  back_to_back: "",
  garbage: "",
  garbage_rows: "",
  model: "attack",
  nodes: "5k",
};
export type Name = keyof typeof START;
export type Changes = Partial<Record<Name, string>>;

/** An empty board, with nothing else known. */
export const BLANK: Changes = {
  board: "",
  hold: "",
  height: "",
  combo: "",
  back_to_back: "",
  garbage: "",
  garbage_rows: "",
};

export const isDrawn = (board: string): boolean => /^([.X]{10}(-[.X]{10}){0,39})?$/.test(board);
export const cellsOf = (board: string): Cells => board.split("-").reverse().join("");
export const boardOf = (cells: Cells): string =>
  rowsOf(cells.replace(/[^.X]/g, (tile) => (tile < "a" ? "X" : ".")))
    .join("-")
    .replace(/^(\.{10}-?)*/, "");

/** A position that has no queue or rules keeps those that are set. */
export function settingsOf(position: Position): Changes {
  const { cells, queue, held, combo, back_to_back, garbage, garbage_rows, height, rules } = position;
  const word = (value: number | string | null): string => String(value || "");
  return {
    board: boardOf(cells),
    hold: word(held),
    height: word(height),
    combo: word(combo),
    back_to_back: word(back_to_back),
    garbage: garbage.filter(Boolean).join(","),
    garbage_rows: word(garbage_rows),
    ...(queue.length ? { queue: queue.join("") } : {}),
    ...(rules ? { rules } : {}),
  };
}

export function linkTo(settings: Changes): string {
  const given = Object.entries(settings).filter(([name, value]) => value || name === "board" || name === "queue");
  return `#analyse?${new URLSearchParams(given)}`;
}
