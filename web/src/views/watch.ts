// A built-in player at work.

import { Engine } from "../engine";
import type { Catalog, Watched } from "../results";
import { isTyping, type Section } from "../section";
import { gallery } from "../ui/board";
import { box, button, card, element, figure, grouped, kbd, keyHint, labelled, quiet } from "../ui/dom";
import { Form } from "../ui/form";
import { attacks, playerFields, seedOf, suited } from "../ui/players";
import { Side } from "../ui/side";
import { Status } from "../ui/status";

const SPEEDS: [string, string][] = [
  ...[1, 3, 8, 30, 300, 3000].map((speed): [string, string] => [String(speed), grouped(speed)]),
  ["Infinity", "Flat out"],
];
/** Up to this many moves a second, a person has time to read about each. */
const LEISURELY = 8;
/** An attacker gives this many to every move that it ranks. */
const NODES = "3k";

const sleep = (seconds: number): Promise<void> => new Promise((wake) => setTimeout(wake, 1000 * seconds));

export function watch({ models, still }: Catalog): Section {
  const form = new Form("watch", { model: "patterns", rules: "classic", height: "", seed: "", speed: "3" });
  const status = new Status();
  const engine = new Engine(status);
  const side = new Side();
  const danger = element("meter", { low: "0.35", high: "0.7", optimum: "0" });
  const best = box("best");
  const pace = element("p", { class: "pace" });
  const toggle = button("Start", () => run(!isRunning), "primary");
  // Until a game is asked for, the page loads no engine, and shows a still.
  const verdict = element("b", { role: "status" });
  const banner = box(
    "banner",
    verdict,
    button("Watch it play", () => run(true), "primary"),
  );
  let isRunning = false;
  let isStarted = false;
  /** Goes up whenever the game or its pace changes, which ends the loop that was playing. */
  let turn = 0;

  function show({ view, rows, best: moves, danger: level, lost }: Watched, rules = form.values.rules): void {
    side.draw(view, "", rules, rows);
    danger.value = level;
    const pictures = moves.map(({ cells, value, chosen }, place) => ({
      cells,
      caption: [`#${place + 1}`, figure(value)],
      isMarked: chosen,
    }));
    const absent = lost ? "The game is lost." : "Slow down or pause to see them.";
    best.replaceChildren(moves.length ? gallery(pictures, 8) : quiet(absent));
  }

  async function play(firstMoves: number): Promise<void> {
    const [own, speed] = [++turn, Number(form.values.speed)];
    if (!isStarted) {
      const { model, rules, height } = form.values;
      const seed = seedOf(form.values.seed);
      const extras = { nodes: attacks(model) ? NODES : "", randomizer: model === "sz" ? "sz" : "" };
      await engine.call("startWatching", { model, rules, height, seed, ...extras });
      isStarted = own === turn;
    }
    pace.textContent = "";
    let mark: [seconds: number, pieces: number] | undefined;
    for (let moves = firstMoves; own === turn; moves = Math.ceil(speed / 30)) {
      const start = performance.now() / 1000;
      const watched = await engine.call("watch", moves, !isRunning || speed <= LEISURELY);
      if (own !== turn) return;
      show(watched);
      if (watched.lost) return showLoss();
      if (!isRunning) return;
      const now = performance.now() / 1000;
      mark ??= [now, watched.view.pieces];
      if (speed > LEISURELY && now > mark[0] + 0.5) {
        pace.textContent = `${grouped((watched.view.pieces - mark[1]) / (now - mark[0]))} pieces a second`;
        mark = [now, watched.view.pieces];
      }
      const wait = start + Math.max(1 / speed, 1 / 30) - now;
      if (wait > 0) await sleep(wait);
    }
  }

  function showLoss(): void {
    [isRunning, isStarted, banner.hidden] = [false, false, false];
    [verdict.textContent, toggle.textContent, pace.textContent] = ["Game over", "Start", ""];
  }

  function run(runs: boolean, firstMoves = 0): void {
    isRunning = runs;
    if (banner.contains(document.activeElement)) toggle.focus({ preventScroll: true });
    banner.hidden = true;
    toggle.textContent = runs ? "Pause" : "Resume";
    void status.attempt(() => play(firstMoves));
  }

  function restart(): void {
    isStarted = false;
    run(isRunning || !banner.hidden);
  }

  form.onChange = (changes) => {
    form.store(suited(form.values, changes));
    if (changes.speed) run(true);
    else if (banner.hidden) restart();
  };

  function press(event: KeyboardEvent): void {
    const actions: Record<string, () => void> = { p: () => run(!isRunning), n: () => run(false, 1) };
    if (!isTyping(event) && Object.hasOwn(actions, event.key)) actions[event.key]?.();
  }

  const intro = box(
    "intro",
    element("h1", {}, "A very fast Tetris engine, running in your browser"),
    quiet("Watch it play, give it a position, or take it on yourself."),
  );
  const buttons = box(
    "buttons",
    toggle,
    button("Step", () => run(false, 1)),
    button("New game", restart),
    pace,
  );
  const fields = box(
    "fields",
    ...playerFields(form, models),
    form.select("speed", "Moves a second", SPEEDS),
    form.number("height", "Rows", "20"),
    form.number("seed", "Seed", "any"),
  );
  const keys = keyHint(kbd("P"), " pauses, and ", kbd("N"), " steps");
  const controls = element("section", { class: "card" }, fields, buttons, keys, status.node);
  const thoughts = card("Best moves", best, box("danger", labelled("Danger", danger)));
  side.well.append(banner);
  show(still, "classic");
  return {
    node: box("watch columns", intro, box("stage", side.node), box("stack", controls, thoughts)),
    enter() {
      addEventListener("keydown", press);
      if (banner.hidden) run(isRunning);
    },
    leave() {
      removeEventListener("keydown", press);
      turn++;
    },
  };
}
