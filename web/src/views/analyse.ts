// A position that is drawn, pasted or linked to, and its analysis.

import { Engine, latest } from "../engine";
import type { Catalog, Settings } from "../results";
import type { Section } from "../section";
import { box, button, card, copyable, element, quiet } from "../ui/dom";
import { Form } from "../ui/form";
import { attacks, playerFields, suited } from "../ui/players";
import { hasAttack } from "../ui/side";
import { Status } from "../ui/status";
import { Editor } from "./editor";
import { findings } from "./findings";
import { importer } from "./importer";
import { BLANK, boardOf, type Changes, cellsOf, isDrawn, linkTo, type Name, START } from "./position";

const DEEP = "50k";
const EFFORTS: [string, string][] = [
  ["1k", "Quick"],
  ["5k", "Usual"],
  [DEEP, "Deep"],
];

/** The drawing and the flags for `analyze`. */
function question({ board, model, rules, queue, height, nodes, ...streak }: Record<Name, string>): [string, Settings] {
  const settings = { model, rules, queue, height, nodes: attacks(model) ? nodes : "" };
  return [board.replaceAll("-", "\n"), { ...settings, ...(hasAttack(rules) ? streak : {}) }];
}

export function analyse({ models }: Catalog): Section {
  const form = new Form("analyse", START);
  if (!isDrawn(form.values.board)) form.store({ board: START.board });
  const [status, linkStatus] = [new Status(), new Status()];
  const engine = new Engine(status);
  const editor = new Editor((cells) => form.set({ board: boardOf(cells) }));
  const [node, results, share] = [box("analyse"), box("stack results"), box("")];
  const [pasting, readLink] = importer(node, (changes) => form.set(changes));
  const streak = [
    form.select("hold", "Hold", [
      ["", "Nothing"],
      ...[..."IOTSZJL"].map((letter): [string, string] => [letter, letter]),
    ]),
    form.number("combo", "Combo", "0", "input"),
    form.number("back_to_back", "Back to back", "0", "input"),
    form.number("garbage", "Garbage waiting", "0", "input"),
    form.number("garbage_rows", "Garbage rows", "0", "input"),
  ];
  const effort = form.select("nodes", "Search", EFFORTS);
  const height = (): number => Math.min(24, Math.max(4, Number.parseInt(form.values.height, 10) || 20));

  /** Whether the search under way is slower than a fresh start of the engine. */
  let isDeep = false;

  const search = latest(() =>
    status.attempt(async () => {
      const [{ board }, link, [drawing, settings]] = [form.values, linkTo(form.values), question(form.values)];
      isDeep = settings.nodes === DEEP;
      const found = await engine
        .call("analyse", drawing, settings)
        .catch((error: unknown) => {
          results.replaceChildren();
          throw error;
        })
        .finally(() => {
          isDeep = false;
        });
      if (link !== linkTo(form.values)) return;
      results.replaceChildren(...findings(found, (picture) => editor.show(cellsOf(board), height(), picture)));
      results.ariaBusy = "false";
    }),
  );

  function show(): void {
    const link = linkTo(form.values);
    if (!node.hidden) history.replaceState(null, "", link);
    share.replaceChildren(copyable("Link", new URL(link, location.href).href));
    for (const field of streak) field.hidden = !hasAttack(form.values.rules);
    effort.hidden = !attacks(form.values.model);
    editor.show(cellsOf(form.values.board), height());
    editor.node.inert = false;
    results.ariaBusy = "true";
    if (isDeep) engine.stop();
    void search();
  }

  form.onChange = (changes) => {
    form.store(suited(form.values, changes));
    void linkStatus.attempt(async () => show());
  };

  /** Refuses the whole link if any part of it is bad, so that the visitor's own position stays. */
  async function follow(query: URLSearchParams): Promise<void> {
    const changes: Changes = {};
    for (const [name, value] of query) {
      const quoted = (text: string): string => `“${text.slice(0, 40)}”`;
      if (!form.has(name)) throw new Error(`this link has a setting ${quoted(name)}, which means nothing here`);
      const choices = form.choices(name);
      changes[name] = choices ? choices.find((choice) => choice.toLowerCase() === value.toLowerCase()) : value;
      if (changes[name] === undefined) {
        throw new Error(
          `this link's ${name} is ${quoted(value)}, and must be one of ${choices?.filter(Boolean).join(", ")}`,
        );
      }
    }
    const { board = "", ...given } = changes;
    const own = { ...(isDrawn(board) ? { board } : await readLink(board)), ...given };
    const linked = { ...START, ...own };
    Object.assign(linked, suited(linked, own));
    // A reload comes by a link too, and keeps even a position that is half made.
    if (linkTo(linked) === linkTo(form.values)) return;
    await engine.call("analyse", ...question({ ...linked, model: "dt20" })).catch((error: Error) => {
      throw new Error(`this link's position: ${error.message}`);
    });
    form.store(linked);
  }

  const queue = form.text("queue", "Queue, from the current piece", { autocapitalize: "characters" }, "input");
  queue.classList.add("wide");
  const fields = box(
    "fields",
    queue,
    ...playerFields(form, models),
    effort,
    form.number("height", "Rows", "20"),
    ...streak,
  );
  const clear = button("Clear the board", () => form.set({ ...BLANK, height: form.values.height }));
  const drawing = box(
    "stage",
    editor.node,
    box("buttons", clear),
    quiet("Click or drag to draw, or use the arrows and Space."),
  );
  const output = box("stack output", linkStatus.node, status.node, results);
  node.append(
    element("h1", { class: "unseen" }, "Analyse"),
    drawing,
    box("stack inputs", card("Position", fields, share), pasting),
    output,
  );
  return {
    node,
    enter(query) {
      // While a link is read, nothing is to be drawn on the board that it will replace.
      editor.show(cellsOf(form.values.board), height());
      editor.node.inert = true;
      void linkStatus.attempt(() => (query.size ? follow(query) : Promise.resolve()).finally(show));
    },
  };
}
