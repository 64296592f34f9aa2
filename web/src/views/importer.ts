// Takes in text and files, and hands over the position that is picked from them.

import { Engine } from "../engine";
import type { Position } from "../results";
import { box, button, bytesOf, card, element, fileButton, grouped, labelled } from "../ui/dom";
import { Status } from "../ui/status";
import { type Changes, settingsOf } from "./position";

const LIMIT_MB = 4;

/** Its card, and what reads the board of a link. Files can be dropped on `target`. */
export function importer(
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
  text.addEventListener("input", (event) => {
    page.value = "1";
    if ((event as InputEvent).inputType === "insertFromPaste") void loadText();
  });
  const open = fileButton("Open a file", target, (file) => {
    [page.value, text.value] = ["1", ""];
    void load(file, file.name);
  });
  const controls = box("fields", labelled("Its page, if a fumen", page), picker);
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
