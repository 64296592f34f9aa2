// A recording to step through, above the same review page that the command writes.

import { Engine, latest } from "../engine";
import type { Recorded, View } from "../results";
import { isTyping, type Section } from "../section";
import { box, button, bytesOf, counted, element, fileButton, grouped, kbd, keyHint, labelled, quiet } from "../ui/dom";
import { figuresFor, hasAttack, Side } from "../ui/side";
import { Status } from "../ui/status";
import { linkTo, settingsOf } from "./position";

const LIMIT_MB = 200;

function analysisLink(view: View, { rules, rows }: Recorded): HTMLElement {
  const settings = settingsOf({ ...view, garbage: [view.waiting], garbage_rows: 0, height: rows, rules });
  return element(
    "a",
    { href: linkTo({ ...settings, model: hasAttack(rules) ? "attack" : "patterns" }) },
    "Analyse this position",
  );
}

function stepper(
  name: string,
  recorded: Recorded,
  engine: Engine,
  status: Status,
): [HTMLElement, (by: number) => void] {
  const { players, rules, rows, games } = recorded;
  const sides = players.map(() => ({ side: new Side(), link: box("") }));
  const [first, last] = [games[0]?.game ?? "0", games.at(-1)?.game ?? "0"];
  const which = element("input", { type: "number", min: first, max: last, value: first });
  const slider = element("input", { type: "range", min: "0", value: "0", "aria-label": "Pieces placed" });
  const where = element("p", { class: "pace", role: "status" });
  // A game alone does not record its attack.
  const figures = figuresFor(rules).filter((figure) => figure !== "attack" || players.length > 1);

  const show = latest(async () => {
    const game = games.find(({ game }) => game === which.value);
    if (!game) return where.replaceChildren(`This holds games ${first} to ${last}`);
    slider.max = String(game.pieces);
    const at = Number(slider.value);
    const views = (await engine.call("recorded", game.game, at).catch((error: unknown) => status.fail(error))) ?? [];
    views.forEach((view, place) => {
      sides[place]?.side.draw(view, players[place] ?? "", rules, rows, figures);
      sides[place]?.link.replaceChildren(view.queue.length ? analysisLink(view, recorded) : "");
    });
    where.textContent = `Game ${game.game}, after ${grouped(at)} of ${counted(game.pieces, "piece")}`;
  });
  const step = (by: number): void => {
    slider.value = String(Math.max(0, Math.min(Number(slider.max), Number(slider.value) + by)));
    void show();
  };
  slider.addEventListener("input", show);
  which.addEventListener("input", () => step(-Infinity));
  void show();
  const buttons = Object.entries({ Start: -Infinity, Back: -1, Forward: 1, End: Infinity });
  const controls = element(
    "section",
    { class: "card" },
    element("h2", {}, name),
    quiet(`${counted(games.length, "game")} of ${players.join(" against ")}, under ${rules} rules`),
    games.length > 1 ? box("fields", labelled(`Game, from ${first} to ${last}`, which)) : "",
    where,
    slider,
    box("buttons", ...buttons.map(([label, by]) => button(label, () => step(by)))),
    keyHint(kbd("←"), " ", kbd("→"), " step, by 10 with Shift"),
  );
  const boards = box("arena", ...sides.map(({ side, link }) => box("seat", side.node, link)));
  return [box("columns", box("stage", boards), box("stack", controls)), step];
}

function frame(page: string): HTMLElement {
  const node = element("iframe", { title: "The review", srcdoc: page });
  node.addEventListener("load", () => {
    const body = node.contentDocument?.body;
    if (body) new ResizeObserver(() => node.style.setProperty("height", `${body.offsetHeight + 2}px`)).observe(body);
  });
  return node;
}

export function recording(): Section & { open(file: File): void } {
  const [status, reviewStatus] = [new Status(), new Status()];
  // A review can take minutes, so it has a worker of its own.
  const [engine, reviewer] = [new Engine(status), new Engine(reviewStatus)];
  const [node, viewer, review] = [box("recording"), box(""), box("")];
  let step: ((by: number) => void) | undefined;

  const open = (file: File): Promise<void> =>
    status.attempt(async () => {
      const bytes = await bytesOf(file, file.name, LIMIT_MB);
      const recorded = await engine.call("openRecording", file.name, bytes);
      const [shown, stepBy] = stepper(file.name, recorded, engine, status);
      step = stepBy;
      viewer.replaceChildren(recorded.games.length ? shown : quiet(`${file.name} holds no game.`));
      reviewer.stop();
      review.replaceChildren();
      await reviewStatus.attempt(async () => {
        if (recorded.cut) reviewStatus.warn(`${file.name} is cut off; reading it up to the cut`);
        if (!recorded.games.length) return;
        await reviewer.call("openRecording", file.name, bytes);
        reviewStatus.progress(null, "reviewing");
        review.replaceChildren(frame(await reviewer.call("review")));
      });
    });

  function press(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const isOnSlider = event.target instanceof HTMLInputElement && event.target.type === "range";
    if (!by || (isTyping(event) && !isOnSlider) || event.altKey) return;
    event.preventDefault();
    step?.(event.shiftKey ? 10 * by : by);
  }

  const code = (text: string): HTMLElement => element("code", {}, text);
  const intro = box(
    "intro",
    element("h1", {}, "Step through a recording, and read its review"),
    quiet(
      "Drop a file here, from ",
      code("quadrop play --record"),
      ", ",
      code("versus --record"),
      ", ",
      code("human"),
      " or a game on this site.",
    ),
    box("buttons", fileButton("Open a recording", node, open)),
  );
  node.append(intro, status.node, viewer, reviewStatus.node, review);
  return {
    node,
    open,
    enter: () => addEventListener("keydown", press),
    leave: () => removeEventListener("keydown", press),
  };
}
