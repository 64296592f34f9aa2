// The page's end of a worker.

import { Cancelled } from "./errors";
import type { Status } from "./ui/status";
import type { Jobs, Reply } from "./worker/jobs";

interface Waiting {
  resolve(result: never): void;
  reject(error: Error): void;
}

/** A worker that starts at the first call, and answers calls in order. Its progress and warnings go to `status`. */
export class Engine {
  #worker: Worker | undefined;
  #waiting: Waiting[] = [];

  constructor(private readonly status: Status) {}

  call<Job extends keyof Jobs>(job: Job, ...inputs: Parameters<Jobs[Job]>): Promise<ReturnType<Jobs[Job]>> {
    this.#worker ??= this.#start();
    this.#worker.postMessage({ job, inputs });
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** Ends whatever it is doing. The next call starts it afresh. */
  stop(why: Error = new Cancelled()): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.status.idle();
    for (const { reject } of this.#waiting.splice(0)) reject(why);
  }

  #start(): Worker {
    const worker = new Worker("worker.js");
    worker.onerror = () => this.stop(new Error("could not load worker.js"));
    worker.onmessage = ({ data: reply }: MessageEvent<Reply>) => {
      if (worker !== this.#worker) return;
      if (reply.kind === "progress") return this.status.progress(reply.share, reply.status);
      if (reply.kind === "warning") return this.status.warn(reply.warning);
      if (reply.kind === "failed" && reply.isFatal) return this.stop(new Error(`the engine stopped: ${reply.cause}`));
      this.status.idle();
      const waiting = this.#waiting.shift();
      if (reply.kind === "done") waiting?.resolve(reply.result as never);
      else waiting?.reject(new Error(reply.cause));
    };
    return worker;
  }
}

/** Calls that come while `work` runs become one more run, so that it always ends on the latest state. */
export function latest(work: () => Promise<void>): () => Promise<void> {
  let [isRunning, isStale] = [false, false];
  return async () => {
    isStale = true;
    if (isRunning) return;
    isRunning = true;
    while (isStale) {
      isStale = false;
      await work();
    }
    isRunning = false;
  };
}
