// The worker behind a section of the page. It holds one game or recording at a time.

import * as engine from "../../generated/quadrop";
import { causeOf } from "../errors";
import type * as results from "../results";
import { type Host, serve, withEngine } from "./module";

/** How long a player goes flat out between two pictures, in milliseconds. */
const BURST = 50;

let watch: engine.Watch | undefined;
let play: engine.Play | undefined;
let replay: engine.Replay | undefined;

function open<T>(thing: T | undefined): T {
  if (!thing) throw new Error("the engine was restarted, so please start again");
  return thing;
}

function replace<T extends { free(): void }>(old: T | undefined, fresh: T): T {
  old?.free();
  return fresh;
}

const json = JSON.stringify;

const jobs = {
  bench: (settings: results.Settings): results.Benchmark => JSON.parse(engine.bench(json(settings))),

  read: (text: Uint8Array, page: number): results.Position[] =>
    JSON.parse(page === 1 ? engine.read(text) : engine.read_page(new TextDecoder().decode(text), page)),
  analyse: (drawing: string, settings: results.Settings): results.Analysed =>
    JSON.parse(engine.analyse(drawing, json(settings))),

  startWatching(settings: results.Settings): void {
    watch = replace(watch, new engine.Watch(json(settings)));
  },
  /** Makes this many moves, or as many as there is time for. */
  watch(moves: number, ranks: boolean): results.Watched {
    const end = performance.now() + BURST;
    for (let [left, batch] = [moves, 1]; left > 0 && performance.now() < end; batch = Math.min(2 * batch, 1024)) {
      left = open(watch).play(Math.min(batch, left)) ? left - batch : 0;
    }
    return JSON.parse(open(watch).view(ranks));
  },

  startPlaying(settings: results.Settings, handling: results.Settings, opponent: string | null, pps: number): void {
    play = replace(play, new engine.Play(json(settings), json(handling), opponent, pps));
  },
  key(name: string, isDown: boolean, now: number, showsHint: boolean): results.Playing {
    open(play).key(name, isDown, now);
    return JSON.parse(open(play).view(showsHint));
  },
  /** The advisor thinks here, once a new piece has been sent to the screen. */
  tick(now: number, showsHint: boolean): results.Playing {
    open(play).think();
    open(play).tick(now);
    return JSON.parse(open(play).view(showsHint));
  },
  leave: (): [results.Played, Uint8Array] => [JSON.parse(open(play).leave()), open(play).recording()],

  openRecording(name: string, bytes: Uint8Array): results.Recorded {
    replay = replace(replay, new engine.Replay(name, bytes));
    return JSON.parse(replay.about());
  },
  recorded: (game: string, at: number): results.View[] => JSON.parse(open(replay).views(BigInt(game), BigInt(at))),
  review: (): string => open(replay).review() ?? "",
};

export type Jobs = typeof jobs;
export type Request = { job: keyof Jobs; inputs: unknown[] };
export type Reply =
  | { kind: "progress"; share: number | null; status: string }
  | { kind: "warning"; warning: string }
  | { kind: "done"; result: unknown }
  | { kind: "failed"; cause: string; isFatal: boolean };

const send = (reply: Reply): void => postMessage(reply);
const host: Host = {
  progress: (share, status) => send({ kind: "progress", share, status }),
  warn: (warning) => send({ kind: "warning", warning }),
};

serve(async ({ job, inputs }: Request) => {
  try {
    send({ kind: "done", result: await withEngine(host, () => Reflect.apply(jobs[job], jobs, inputs)) });
  } catch (error) {
    send({ kind: "failed", cause: causeOf(error), isFatal: error instanceof WebAssembly.RuntimeError });
  }
});
