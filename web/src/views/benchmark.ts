// The standard workloads of `quadrop bench`, on this device.

import { Engine } from "../engine";
import type { Benchmark, Catalog } from "../results";
import type { Section } from "../section";
import { box, button, card, element, grouped, quiet, row, table } from "../ui/dom";
import { Status } from "../ui/status";

function report({ results, signature, backend }: Benchmark, native: string): HTMLElement {
  const line = ({
    name,
    settings,
    pieces_per_second,
    evaluations_per_second,
  }: Benchmark["results"][number]): HTMLElement =>
    row(name, settings.model, grouped(pieces_per_second), grouped(evaluations_per_second));
  const isSame = signature === native;
  const verdict = isSame
    ? `The signature is ${signature}, as in the native build. Every move was the same.`
    : `The signature is ${signature}, and the native build's is ${native}. Some move differed.`;
  return card(
    `One run, on one thread with ${backend}`,
    element("p", { class: isSame ? "agrees" : "error", role: "status" }, verdict),
    box("timings", table(["Workload", "Player", "Pieces/s", "Evaluations/s"], results.map(line))),
  );
}

export function benchmark({ signature }: Catalog): Section {
  const status = new Status();
  const engine = new Engine(status);
  const output = box("");
  let isRunning = false;

  async function toggle(): Promise<void> {
    if (isRunning) return engine.stop();
    [isRunning, go.textContent] = [true, "Stop"];
    output.replaceChildren();
    await status.attempt(async () => output.append(report(await engine.call("bench", { repeat: "1" }), signature)));
    [isRunning, go.textContent] = [false, "Run the benchmark"];
  }

  const go = button("Run the benchmark", toggle, "primary");
  const intro = box(
    "intro",
    element("h1", {}, "How fast is it here?"),
    quiet(
      "Seven players each make a fixed number of moves. The signature is a checksum of them all, which is the same on every machine.",
    ),
    box("buttons", go),
  );
  return { node: box("benchmark", intro, status.node, output) };
}
