// Loads the engine into a worker, and then each network when it is first needed.

import init, { Missing, supply } from "../../generated/quadrop";
import { causeOf } from "../errors";

/** Hears how long work is going. A share of null is unknown. */
export interface Host {
  progress(share: number | null, status: string): void;
  warn(warning: string): void;
}

async function download(path: string, what: string, host: Host): Promise<Uint8Array<ArrayBuffer>> {
  try {
    const response = await fetch(path);
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    // A compressed answer's length is not that of its contents.
    const length = response.headers.has("content-encoding") ? 0 : Number(response.headers.get("content-length"));
    let loaded = 0;
    const count = (chunk: Uint8Array, out: TransformStreamDefaultController<Uint8Array>): void => {
      loaded += chunk.length;
      host.progress(length ? loaded / length : null, `loading ${what}: ${(loaded / 1e6).toFixed(1)} MB`);
      out.enqueue(chunk);
    };
    const counted = response.body.pipeThrough(new TransformStream({ transform: count }));
    return new Uint8Array(await new Response(counted).arrayBuffer());
  } catch (error) {
    throw new Error(`could not load ${path}: ${causeOf(error)}`);
  }
}

let isLoaded = false;

/** Runs `work` on the engine, and again after fetching any network that it lacked. Calls must not overlap. */
export async function withEngine<T>(host: Host, work: () => T): Promise<T> {
  Object.assign(globalThis, { quadropHost: host });
  if (!isLoaded) {
    const bytes = await download("quadrop.wasm", "the engine", host);
    await init({ module_or_path: bytes }).catch((error: unknown) => {
      throw new Error(`the engine needs a browser with WebAssembly SIMD, and could not start: ${causeOf(error)}`);
    });
    isLoaded = true;
  }
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Missing)) throw error;
      const name = error.file.replace(".safetensors", "");
      supply(error.file, await download(`models/${error.file}`, `the network ${name}`, host));
    }
  }
}

/** Hands `answer` this worker's messages one at a time. */
export function serve<T>(answer: (message: T) => Promise<void>, start: Promise<void> = Promise.resolve()): void {
  let last = start;
  self.onmessage = ({ data }: MessageEvent<T>) => {
    last = last.then(() => answer(data));
  };
}
