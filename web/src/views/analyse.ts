// A position that is drawn, pasted or linked to, and its analysis.

import { Engine, latest } from "../engine";
import type { Catalog, Position } from "../results";
import type { Section } from "../section";
import { box, button, bytesOf, card, copyable, element, fileButton, grouped, labelled, quiet } from "../ui/dom";
import { Form } from "../ui/form";
import { attacks, playerFields, suited } from "../ui/players";
import { hasAttack } from "../ui/side";
import { Status } from "../ui/status";
import { Editor } from "./editor";
import { findings } from "./findings";
import { BLANK, boardOf, type Changes, cellsOf, isDrawn, linkTo, START, settingsOf } from "./position";

const LIMIT_MB = 4;
const EFFORTS: [string, string][] = [
  ["1k", "Quick"],
  ["5k", "Usual"],
  ["50k", "Deep"],
];

/** Takes in text and files, and hands over the position that is picked from them. */
function importer(
  target: HTMLElement,
  onPosition: (changes: Changes) => void,
): [HTMLElement, (text: string) => Promise<Changes>] {
  const status = new Status();
  const engine = new Engine(status);
  const text = element("textarea", {
    rows: "3",
    spellcheck: "false",
    placeholder: "A fumen or its link, a drawn board, or JSON",
  });
  const page = element("input", { type: "number", min: "1", value: "1" });
  const which = element("input", { type: "number", min: "1", value: "1" });
  const picker = box("");
  let positions: Position[] = [];

  async function read(source: Blob, name: string, number: number): Promise<Position[]> {
    const bytes = await bytesOf(source, name, LIMIT_MB);
    const found = await engine.call("read", bytes, number).catch((error: Error) => {
      throw new Error(`${name}: ${error.message}`);
    });
    if (!found.length) throw new Error(`${name} holds no position`);
    return found;
  }

  const load = (source: Blob, name: string): Promise<void> =>
    status.attempt(async () => {
      if (!page.validity.valid) throw new Error("a fumen's page is a whole number, from 1");
      positions = await read(source, name, Math.min(Number(page.value || 1), 1e9));
      Object.assign(which, { value: "1", max: positions.length });
      picker.replaceChildren(positions.length > 1 ? labelled(`Position, of ${grouped(positions.length)}`, which) : "");
      pick();
    });
  const loadText = (): Promise<void> => load(new Blob([text.value]), "the pasted text");

  function pick(): void {
    const position = positions[Number(which.value) - 1];
    if (position) onPosition(settingsOf(position));
  }

  which.addEventListener("input", pick);
  page.addEventListener("change", () => text.value && loadText());
  text.addEventListener("input", (event) => (event as InputEvent).inputType === "insertFromPaste" && loadText());
  const open = fileButton("Open a file", target, (file) => load(file, file.name));
  const controls = box("fields", labelled("Fumen page", page), picker);
  const node = card(
    "Import",
    labelled("Paste a position", text),
    controls,
    box("buttons", button("Read it", loadText), open),
    status.node,
  );
  const readLink = async (board: string): Promise<Changes> => {
    const [position, ...more] = await read(new Blob([board]), "this link's board", 1);
    if (!position || more.length) throw new Error("this link's board holds several positions, and one is needed");
    return settingsOf(position);
  };
  return [node, readLink];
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

  const search = latest(() =>
    status.attempt(async () => {
      const { board, model, rules, queue, height: rows, nodes, ...rest } = form.values;
      const link = linkTo(form.values);
      const settings = {
        model,
        rules,
        queue,
        height: rows,
        nodes: attacks(model) ? nodes : "",
        ...(hasAttack(rules) ? rest : {}),
      };
      const found = await engine.call("analyse", board.replaceAll("-", "\n"), settings).catch((error: unknown) => {
        results.replaceChildren();
        throw error;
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
    results.ariaBusy = "true";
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
    const position = { ...BLANK, ...(isDrawn(board) ? { board } : await readLink(board)), ...given };
    form.store(position);
    form.store(suited(form.values, position));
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
    enter: (query) => void linkStatus.attempt(() => (query.size ? follow(query) : Promise.resolve()).finally(show)),
  };
}
