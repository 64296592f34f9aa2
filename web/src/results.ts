// The JSON that web/engine writes. `Cells` are a board from the bottom up, as Scene::letters gives them.

export type Cells = string;
export type Settings = Record<string, string>;

export interface Catalog {
  models: string[];
  colours: Record<string, number[]>;
  signature: string;
  /** A moment of the default player's game. */
  still: Watched;
}

export interface View {
  cells: Cells;
  held: string | null;
  queue: string[];
  pieces: number;
  lines: number;
  attack: number;
  combo: number;
  back_to_back: number;
  waiting: number;
}

export interface Watched {
  view: View;
  rows: number;
  best: { cells: Cells; value: number; chosen: boolean }[];
  danger: number;
  lost: boolean;
}

export interface Position {
  cells: Cells;
  queue: string[];
  held: string | null;
  combo: number;
  back_to_back: number;
  garbage: number[];
  garbage_rows: number;
  height: number | null;
  rules: string | null;
}

export interface Move {
  piece: string;
  cleared: number;
  value?: number;
  keys?: string[];
  spin?: string;
  attack?: number;
}

export interface Analysed {
  analysis: {
    moves: Move[];
    line?: Move[];
    /** Absent if a quick search cannot tell. */
    perfect_clear?: { solution: Move[]; fumen: string } | null;
    fumen: string | null;
  };
  moves: Cells[];
  line: Cells[];
  perfect: Cells[];
}

export interface Playing {
  views: View[];
  perfect: number;
  over: boolean;
}

export interface Played {
  result: string | null;
  moves: number;
  best: number;
  mistakes: { number: number; rank: number; cost: number; played: Cells; best: Cells }[];
}

export interface Recorded {
  players: string[];
  rules: string;
  rows: number;
  cut: boolean;
  games: { game: string; pieces: number }[];
}

export interface Benchmark {
  signature: string;
  backend: string;
  results: {
    name: string;
    pieces_per_second: number;
    evaluations_per_second: number;
    signature: string;
    settings: { model: string };
  }[];
}
