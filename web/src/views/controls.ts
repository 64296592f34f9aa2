// Which key does what in a game, and buttons for a screen that has no keys.

import { box, button, element, labelled } from "../ui/dom";
import { Form } from "../ui/form";

/** Each action's label, its usual key, and its sign on a touch screen. */
const ACTIONS = {
  left: ["Left", "ArrowLeft", "←"],
  right: ["Right", "ArrowRight", "→"],
  down: ["Soft drop", "ArrowDown", "↓"],
  drop: ["Hard drop", "Space", "Drop"],
  ccw: ["Turn left", "KeyZ", "↺"],
  cw: ["Turn right", "ArrowUp", "↻"],
  half: ["Half turn", "KeyA", "180"],
  hold: ["Hold", "KeyC", "Hold"],
  hint: ["Hints", "KeyH", ""],
  pause: ["Pause", "KeyP", ""],
} as const;
export type Action = keyof typeof ACTIONS;

const NAMES = Object.keys(ACTIONS) as Action[];
const SIGNS: Record<string, string> = { ArrowLeft: "←", ArrowRight: "→", ArrowDown: "↓", ArrowUp: "↑" };

export class Keys {
  readonly #form = new Form(
    "keys",
    Object.fromEntries(NAMES.map((name) => [name, ACTIONS[name][1]])) as Record<Action, string>,
  );
  readonly #buttons = new Map(NAMES.map((action) => [action, this.#button(action)]));
  /** The action that the next key will be given to. */
  #listening: Action | undefined;
  readonly node = box(
    "fields keymap",
    ...[...this.#buttons].map(([action, node]) => labelled(ACTIONS[action][0], node)),
  );

  constructor() {
    this.#show();
  }

  action(code: string): Action | undefined {
    return NAMES.find((action) => this.#form.values[action] === code);
  }

  #show(listening?: Action): void {
    this.#listening = listening;
    for (const [action, node] of this.#buttons) {
      const code = this.#form.values[action];
      node.textContent = action === listening ? "Press a key" : (SIGNS[code] ?? code.replace(/^(Key|Digit)/, ""));
      node.ariaLabel = `${ACTIONS[action][0]}: ${node.textContent}`;
    }
  }

  #button(action: Action): HTMLElement {
    const node = button("", () => this.#show(action));
    node.addEventListener("blur", () => this.#show());
    // Space clicks a button as it comes up, which would ask for a key again.
    let wasTaken = false;
    node.addEventListener("keyup", (event) => wasTaken && event.preventDefault());
    node.addEventListener("keydown", (event) => {
      wasTaken = this.#listening === action && event.code !== "Tab";
      if (!wasTaken) return;
      event.preventDefault();
      event.stopPropagation();
      // An action that had this key gets the one that is now free.
      const swap = { [this.action(event.code) ?? action]: this.#form.values[action], [action]: event.code };
      if (event.code !== "Escape") this.#form.store(swap);
      this.#show();
    });
    return node;
  }
}

export function touchPad(onKey: (action: Action, isDown: boolean) => void): HTMLElement {
  const pad = (action: Action): HTMLElement => {
    const [label, , sign] = ACTIONS[action];
    const node = element("button", { type: "button", tabindex: "-1", "aria-label": label }, sign);
    node.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      node.setPointerCapture(event.pointerId);
      onKey(action, true);
    });
    node.addEventListener("lostpointercapture", () => onKey(action, false));
    return node;
  };
  const layout: Action[] = ["hold", "half", "ccw", "cw", "left", "right", "down", "drop"];
  return box("pad", ...layout.map(pad));
}
