// Builds elements. Text only ever becomes a text node or an attribute's value, and never markup.

type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const box = (kind: string, ...children: Child[]): HTMLDivElement => element("div", { class: kind }, ...children);

export const card = (title: string, ...children: Child[]): HTMLElement =>
  element("section", { class: "card" }, element("h2", {}, title), ...children);

export const quiet = (...children: Child[]): HTMLElement => element("p", { class: "quiet" }, ...children);

export const kbd = (key: string): HTMLElement => element("kbd", {}, key);

/** A line about keys, which a touch screen does not show. */
export const keyHint = (...children: Child[]): HTMLElement => element("p", { class: "quiet keys" }, ...children);

export const labelled = (label: string, control: HTMLElement): HTMLElement =>
  element("label", {}, element("span", {}, label), control);

export function button(label: string, onClick: () => void, kind = ""): HTMLButtonElement {
  const node = element("button", { type: "button", class: kind }, label);
  node.addEventListener("click", () => onClick());
  return node;
}

export function table(headings: string[], rows: HTMLElement[]): HTMLElement {
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows));
}

export const row = (...cells: Child[]): HTMLElement =>
  element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

/** A line of text with a button that copies it. A browser may refuse, and the text is selected either way. */
export function copyable(label: string, text: string): HTMLElement {
  const input = element("input", { readonly: "", value: text });
  const copy = button("Copy", async () => {
    input.select();
    const isCopied = await navigator.clipboard
      ?.writeText(text)
      .then(() => true)
      .catch(() => false);
    copy.textContent = isCopied ? "Copied" : "Selected";
  });
  return box("copy", labelled(label, input), copy);
}

/** A button that opens a file. Files can be dropped on `target` too. */
export function fileButton(label: string, target: HTMLElement, onFile: (file: File) => void): HTMLElement {
  const input = element("input", { type: "file", hidden: "", "aria-label": label });
  const take = (files?: FileList | null): void => {
    if (files?.[0]) onFile(files[0]);
    input.value = "";
  };
  input.addEventListener("change", () => take(input.files));
  target.addEventListener("dragover", (event) => event.preventDefault());
  target.addEventListener("drop", (event) => {
    if (event.dataTransfer?.files.length) event.preventDefault();
    take(event.dataTransfer?.files);
  });
  return element(
    "span",
    {},
    button(label, () => input.click()),
    input,
  );
}

export async function bytesOf(file: Blob, name: string, limitMb: number): Promise<Uint8Array> {
  if (file.size > limitMb * 2 ** 20) throw new Error(`${name} is larger than the limit of ${limitMb} MB`);
  return new Uint8Array(await file.arrayBuffer());
}

export const grouped = (count: number): string => Math.round(count).toLocaleString("en");
export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
/** A player's value of a move. */
export const figure = (value: number): string => (Math.abs(value) < 1e6 ? value.toFixed(2) : "lost");
