// A web worker that speaks the Tetris Bot Protocol. The query of its address holds the flags of `quadrop tbp`.

import { Bot } from "../../generated/quadrop";
import { causeOf } from "../errors";
import { type Host, serve, withEngine } from "./module";

const host: Host = { progress: () => {}, warn: (warning) => console.warn(`quadrop: ${warning}`) };
let bot: Bot | undefined;

async function start(): Promise<void> {
  const settings = JSON.stringify(Object.fromEntries(new URLSearchParams(location.search)));
  try {
    bot = await withEngine(host, () => new Bot(settings));
    postMessage(JSON.parse(Bot.info()));
  } catch (error) {
    postMessage({ type: "error", reason: causeOf(error) });
    close();
  }
}

async function answer(message: { type?: unknown } | null): Promise<void> {
  if (message?.type === "quit") return close();
  try {
    const reply = bot?.answer(JSON.stringify(message ?? null));
    if (reply) postMessage(JSON.parse(reply));
  } catch (error) {
    host.warn(`a message is ignored: ${causeOf(error)}`);
  }
}

serve(answer, start());
