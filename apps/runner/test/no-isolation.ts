// Stands in for isolation/parent.ts, where a test needs many runs and none crashes: each job runs in this process.

import { loadBackends } from "../src/backends.js";

export async function runIsolated(job, input, { plugin }) {
  const context = { backends: await loadBackends(plugin), progress: () => undefined };
  return { status: "done", value: structuredClone(await job.run(structuredClone(input), context)) };
}
