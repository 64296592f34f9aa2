// A visitor's own game, alone or against the attacker. The engine has the rules, and this has the clock and the keys.

import { Engine } from "../engine";
import type { Playing } from "../results";
import type { Section } from "../section";
import { box, button, card, element, quiet } from "../ui/dom";
import { Form } from "../ui/form";
import { MATCH_RULES, seedOf } from "../ui/players";
import { NO_GAME, Side } from "../ui/side";
import { Status } from "../ui/status";
import { aftermath } from "./aftermath";
import { type Action, Keys, touchPad } from "./controls";

/** The advisor gives this many nodes to every move of a turn, and the keys wait for it. */
const ADVISOR = { objective: "attack", nodes: "800" };
const OPPONENT = "attack,nodes=10k";
const PACES = [0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4].map((pps): [string, string] => [String(pps), String(pps)]);
/** A longer gap between two frames is a stall, and is not counted, in seconds. */
const LONGEST_GAP = 0.25;

export function play(onReview: (file: File) => void): Section {
  const form = new Form("play", {
    opponent: "",
    rules: "guideline",
    pps: "1",
    hints: "on",
    das: "",
    arr: "",
    gravity: "",
    seed: "",
  });
  const status = new Status();
  const engine = new Engine(status);
  const keys = new Keys();
  const [own, other] = [new Side(), new Side()];
  const [banner, remark, after] = [box("banner"), element("p", { class: "pace", role: "status" }), box("after")];
  const arena = element(
    "div",
    { class: "arena", tabindex: "0", role: "application", "aria-label": "Your game" },
    own.node,
    other.node,
  );
  const [pause, end] = [button("Pause", () => act("pause", true)), button("End the game", () => void finish())];
  const pace = form.select("pps", "Its pieces a second", PACES);
  const held = new Set<Action>();
  let game: { rules: string; isPaused: boolean; seconds: number; lastRead: number } | undefined;
  own.well.append(banner);

  function now(): number {
    if (!game) return 0;
    const time = performance.now() / 1000;
    if (!game.isPaused) game.seconds += Math.min(time - game.lastRead, LONGEST_GAP);
    game.lastRead = time;
    return game.seconds;
  }

  function showState(words = ""): void {
    const go = game ? button("Resume", () => act("pause", true), "primary") : button("New game", start, "primary");
    const losesFocus = document.activeElement === end || banner.contains(document.activeElement);
    banner.replaceChildren(element("b", { role: "status" }, game ? "Paused" : words), go);
    banner.hidden = game?.isPaused === false;
    pause.disabled = end.disabled = !game;
    pause.textContent = game?.isPaused ? "Resume" : "Pause";
    if (banner.hidden || losesFocus) arena.focus({ preventScroll: true });
  }

  function draw({ views: [mine = NO_GAME, theirs], perfect }: Omit<Playing, "over">, rules: string): void {
    own.draw(mine, theirs ? "You" : "", rules);
    other.node.hidden = !theirs;
    if (theirs) other.draw(theirs, "quadrop", rules);
    const words = perfect && form.values.hints ? `Perfect clear in ${perfect}` : "";
    if (remark.textContent !== words) remark.textContent = words;
  }

  /** Draws the engine's answer, unless it is about a game that has since ended. */
  async function follow(answer: Promise<Playing>): Promise<void> {
    const asked = game;
    const playing = await answer.catch((error: unknown) => status.fail(error));
    if (!asked || asked !== game) return;
    if (playing) draw(playing, asked.rules);
    if (playing?.over !== false) await finish();
  }

  function start(): Promise<void> {
    game = undefined;
    return status.attempt(async () => {
      const { opponent, rules, pps, das, arr, gravity } = form.values;
      const seed = seedOf(form.values.seed);
      await engine.call(
        "startPlaying",
        { ...ADVISOR, rules, seed },
        { das, arr, gravity },
        opponent ? OPPONENT : null,
        Number(pps),
      );
      const started = { rules, isPaused: Boolean(node.hidden), seconds: 0, lastRead: performance.now() / 1000 };
      game = started;
      held.clear();
      after.replaceChildren();
      showState();
      arena.scrollIntoView({ block: "nearest" });
      while (game === started) {
        if (!started.isPaused) await follow(engine.call("tick", now(), Boolean(form.values.hints)));
        await new Promise(requestAnimationFrame);
      }
    });
  }

  async function finish(): Promise<void> {
    game = undefined;
    showState("Game over");
    try {
      const [played, bytes] = await engine.call("leave");
      const stamp = new Date().toISOString().slice(0, 19).replace(/\D/g, "-");
      showState(played.result ?? "Game over");
      after.replaceChildren(aftermath(played, new File([bytes as BlobPart], `quadrop-${stamp}.rec`), onReview));
    } catch (error) {
      status.fail(error);
    }
  }

  function setPaused(isPaused: boolean): void {
    if (!game || game.isPaused === isPaused) return;
    for (const action of held) act(action, false);
    now();
    game.isPaused = isPaused;
    showState();
  }

  function act(action: Action, isDown: boolean): void {
    if (action === "hint" || action === "pause") {
      if (isDown && action === "hint") form.set({ hints: form.values.hints ? "" : "on" });
      else if (isDown) setPaused(!game?.isPaused);
    } else if (game?.isPaused === false && held.has(action) !== isDown) {
      held[isDown ? "add" : "delete"](action);
      void follow(engine.call("key", action === "half" ? "180" : action, isDown, now(), Boolean(form.values.hints)));
    }
  }

  function onKey(event: KeyboardEvent): void {
    const [action, isDown] = [event.code === "Escape" ? "pause" : keys.action(event.code), event.type === "keydown"];
    // The banner's buttons keep their keys, and the browser its shortcuts.
    const isShortcut = event.metaKey || (event.ctrlKey && !keys.action("ControlLeft") && !keys.action("ControlRight"));
    if (!action || isShortcut || (event.target !== arena && action !== "pause")) return;
    event.preventDefault();
    if (!event.repeat) act(action, isDown);
  }

  function showChoice(): void {
    pace.hidden = !form.values.opponent;
    if (game || after.hasChildNodes()) return;
    draw({ views: form.values.opponent ? [NO_GAME, NO_GAME] : [NO_GAME], perfect: 0 }, form.values.rules);
  }

  arena.addEventListener("keydown", onKey);
  arena.addEventListener("keyup", onKey);
  arena.addEventListener("blur", (event) => event.relatedTarget !== pause && setPaused(true));
  form.onChange = showChoice;
  const choices = box(
    "fields",
    form.select("opponent", "Opponent", { "": "None", attack: "The attacker" }),
    pace,
    form.select("rules", "Rules", MATCH_RULES),
    form.select("hints", "Hints", { on: "Shown", "": "Hidden" }),
    form.number("seed", "Seed", "any"),
  );
  const handling = box(
    "fields",
    form.number("das", "Auto-shift delay, ms", "167"),
    form.number("arr", "Repeat gap, ms", "33"),
    form.number("gravity", "Rows a second", "1.5"),
  );
  const settings = box(
    "stack",
    card("Game", choices, box("buttons", pause, end, remark), status.node),
    card(
      "Controls",
      keys.node,
      handling,
      quiet(
        "Choose a key to change it. Other changes count from the next game. A game starts with its first piece in the hold.",
      ),
    ),
  );
  const stage = box("stage", arena, touchPad(act));
  const node = box("play columns", element("h1", { class: "unseen" }, "Play"), stage, settings, after);
  showChoice();
  showState();
  return { node, leave: () => setPaused(true) };
}
