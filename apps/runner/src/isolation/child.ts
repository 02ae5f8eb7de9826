// The entry of a job's process: it takes one request, replies, and ends.

import { once } from "node:events";
import { loadBackends } from "../backends.js";
import { describeFailure, messageOf } from "../failure.js";
import { outliveReaders } from "../terminal/output.js";
import type { Job, Outcome, Reply, Request } from "./job.js";

function reply(message: Reply<unknown>): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

async function perform({ url, input, plugins }: Request): Promise<Outcome<unknown>> {
  try {
    const job = ((await import(url)) as { default: Job<unknown, unknown> }).default;
    const backends = await loadBackends(plugins);
    const progress = (text: string): void => void reply({ status: "working", text });
    return { status: "done", value: await job.run(input, { backends, progress }) };
  } catch (error) {
    return { status: "failed", kind: describeFailure(error)?.kind ?? "crash", reason: messageOf(error) };
  }
}

/** The parent has died, so nobody wants the result. */
function abandon(): void {
  process.kill(process.pid, "SIGTERM");
}

outliveReaders();
process.once("disconnect", abandon);
const [request] = (await once(process, "message")) as [Request];
await reply(await perform(request));
// Everything is closed by now, and a careless plugin's timer must not look like a hang.
process.exit();
