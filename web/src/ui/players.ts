// The choice of a built-in player and its rules.

import type { Settings } from "../results";
import type { Choices, Form } from "./form";
import { hasAttack } from "./side";

const ABOUT: Choices = {
  patterns: "the strongest at staying alive",
  attack: "the strongest in a match",
  fourwide: "long combos",
  score: "tetrises, for points",
  mlp: "a network over features",
  mlp8: "a small network",
  sz: "for S and Z alone",
  demo: "untrained",
  steady: "barely trained",
};

export const MATCH_RULES: Choices = { guideline: "Guideline", tetrio: "TETR.IO" };

export const attacks = (model: string): boolean => model === "attack" || model === "fourwide";

export function playerFields<Name extends string>(
  form: Form<Name | "model" | "rules">,
  models: string[],
): HTMLElement[] {
  const choices = models.map((model): [string, string] => [model, `${model}: ${ABOUT[model] ?? "published weights"}`]);
  const player = form.select("model", "Player", choices);
  player.classList.add("wide");
  return [player, form.select("rules", "Rules", { classic: "Classic", ...MATCH_RULES, reference: "Reference" })];
}

/** An attacker needs rules with attack. Whichever of the two was not just chosen gives way. */
export function suited({ model, rules }: Record<"model" | "rules", string>, changes: Partial<Settings>): Settings {
  if (!attacks(model) || hasAttack(rules)) return {};
  return changes.rules ? { model: "patterns" } : { rules: "guideline" };
}

/** The seed that was typed, or else a new one. */
export const seedOf = (typed: string): string => typed || String(crypto.getRandomValues(new Uint32Array(1)));
