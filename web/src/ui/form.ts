// Settings that outlast a reload, and the controls that change them.

import { element, labelled } from "./dom";

/** Each value with its label. */
export type Choices = Record<string, string>;

function stored(key: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(localStorage.getItem(key) ?? "{}"));
  } catch {
    return {};
  }
}

export class Form<Name extends string> {
  readonly values: Record<Name, string>;
  onChange: (changes: Partial<Record<Name, string>>) => void = () => {};
  readonly #key: string;
  readonly #controls = new Map<Name, HTMLInputElement | HTMLSelectElement>();

  constructor(
    section: string,
    readonly defaults: Readonly<Record<Name, string>>,
  ) {
    this.#key = `quadrop.1.${section}`;
    const saved = Object.entries(stored(this.#key)).filter(
      ([name, value]) => this.has(name) && typeof value === "string",
    );
    this.values = { ...defaults, ...Object.fromEntries(saved) };
  }

  has(name: string): name is Name {
    return Object.hasOwn(this.defaults, name);
  }

  /** The values that a setting can have, if it is a list. */
  choices(name: Name): string[] | undefined {
    const control = this.#controls.get(name);
    return control instanceof HTMLSelectElement ? [...control.options].map((option) => option.value) : undefined;
  }

  /** Changes settings without a call to `onChange`. */
  store(changes: Partial<Record<Name, string>>): void {
    Object.assign(this.values, changes);
    for (const [name, control] of this.#controls) {
      if (control.value !== this.values[name]) control.value = this.values[name];
    }
    try {
      localStorage.setItem(this.#key, JSON.stringify(this.values));
    } catch {
      // Where storage is refused, settings last as long as the page.
    }
  }

  set(changes: Partial<Record<Name, string>>): void {
    this.store(changes);
    this.onChange(changes);
  }

  select(name: Name, label: string, choices: Choices | [string, string][]): HTMLElement {
    const pairs = Array.isArray(choices) ? choices : Object.entries(choices);
    if (!pairs.some(([value]) => value === this.values[name])) this.values[name] = this.defaults[name];
    const options = pairs.map(([value, text]) => element("option", { value }, text));
    return this.#bind(name, label, element("select", {}, ...options), "change");
  }

  /** The engine reads the text, so that it names any fault. `when` is the event that takes it. */
  text(name: Name, label: string, attributes: Record<string, string> = {}, when = "change"): HTMLElement {
    return this.#bind(name, label, element("input", { autocomplete: "off", spellcheck: "false", ...attributes }), when);
  }

  number(name: Name, label: string, placeholder = "", when = "change"): HTMLElement {
    return this.text(name, label, { inputmode: "decimal", placeholder }, when);
  }

  #bind(name: Name, label: string, control: HTMLInputElement | HTMLSelectElement, when: string): HTMLElement {
    control.name = name;
    control.value = this.values[name];
    control.addEventListener(when, () => this.set({ [name]: control.value } as Record<Name, string>));
    this.#controls.set(name, control);
    return labelled(label, control);
  }
}
