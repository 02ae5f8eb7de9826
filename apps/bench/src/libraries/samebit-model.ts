import type { Runtime, Tensor } from "@samebit/core";
import { loadModel, type HostTensor } from "@samebit/onnx";
import { modelJob, runsOf } from "../models.js";
import type { OnnxModel } from "../protocol.js";
import type { Job } from "./library.js";

export async function prepareModel(runtime: Runtime, task: OnnxModel): Promise<Job> {
  const runs = await runsOf(task);
  const startMs = performance.now();
  const model = await loadModel(runtime, runs.path);
  return {
    openMs: performance.now() - startMs,
    ...modelJob<Tensor | HostTensor>(runs, {
      wrap: (array) => array,
      run: (inputs) => model.run(inputs),
      read: (output) => (output as Tensor).read(),
      free: (output) => (output as Tensor).dispose(),
    }),
    launchCount: () => runtime.statistics().launchesIssued,
    release: () => runtime.close(),
  };
}
