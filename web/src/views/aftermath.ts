// What follows a visitor's game: its costliest moves, and its recording.

import type { Played } from "../results";
import { gallery } from "../ui/board";
import { box, button, card, counted, element, quiet } from "../ui/dom";

function save(file: File): void {
  const href = URL.createObjectURL(file);
  element("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function aftermath({ moves, best, mistakes }: Played, file: File, onReview: (file: File) => void): HTMLElement {
  const pair = ({ number, rank, cost, played, best }: Played["mistakes"][number]): HTMLElement => {
    const price = cost < 1e5 ? `cost ${cost.toFixed(2)}` : "risked the game";
    const pictures = [
      { cells: played, caption: ["You"] },
      { cells: best, caption: ["The engine"], isMarked: true },
    ];
    return box("mistake", element("h3", {}, `Move ${number} ranked ${rank}, and ${price}`), gallery(pictures, 6));
  };
  return card(
    "Your costliest moves",
    quiet(`You played the engine's best move ${counted(best, "time")} in ${moves}.`),
    box(
      "buttons",
      button("Save the recording", () => save(file)),
      button("Read its review", () => onReview(file)),
    ),
    box("mistakes", ...mistakes.map(pair)),
  );
}
