// What `bench` and `tune` share: one process for each device, one after another, so that none slows the next.

import type { Runtime } from "@samebit/core";
import type { Plugin } from "@samebit/plugin-api";
import { startUp } from "../backends.js";
import { exitCodes, type Ending } from "../failure.js";
import { chooseDevices, type Unavailable } from "../isolation/choice.js";
import type { Job } from "../isolation/job.js";
import { runIsolated, type IsolationOptions } from "../isolation/parent.js";
import type { NumericOptions } from "../options.js";
import { withRuntime } from "../runtime.js";
import { note } from "../terminal/output.js";
import { withProgress } from "../terminal/progress.js";
import type { BENCH_TYPES, Shape, SUITES } from "./shapes.js";

export interface SpeedOptions extends IsolationOptions, Pick<NumericOptions, "grant" | "subnormals"> {
  readonly suite?: keyof typeof SUITES;
  readonly device?: readonly string[];
  readonly dtype: (typeof BENCH_TYPES)[number];
}

export interface DeviceInput<Options extends SpeedOptions = SpeedOptions> {
  readonly device: string;
  readonly shapes: readonly Shape[];
  readonly options: Options;
}

/** Gives the work's results under the device that they came from. */
export function onDevice<Results>(
  { device, options }: DeviceInput,
  backends: readonly Plugin[],
  work: (runtime: Runtime) => Promise<Results>,
): Promise<Record<"device" | "name" | "driver" | "kind", string> & { results: Results }> {
  return withRuntime(
    { backends, device, subnormals: options.subnormals, grants: options.grant },
    async (runtime) => {
      const { name, driver, kind } = runtime.device.capabilities;
      return { device: runtime.device.id, name, driver, kind, results: await work(runtime) };
    },
  );
}

export async function onEachDevice<Options extends SpeedOptions, Output>(
  job: Job<DeviceInput<Options>, Output>,
  shapes: readonly Shape[],
  options: Options,
): Promise<{ devices: Output[]; unavailable: Unavailable[]; ending: Ending }> {
  const backends = await startUp(options);
  const { devices, unavailable } = await withProgress(async (show) => {
    const chosen = await chooseDevices(backends, options.device, { ...options, progress: show });
    const outputs: Output[] = [];
    for (const device of chosen.devices) {
      const progress = (text: string): void => show(`${device}: ${text}`);
      const outcome = await runIsolated(job, { device, shapes, options }, { ...options, progress });
      if (outcome.status === "done") outputs.push(outcome.value);
      else chosen.unavailable.push({ device, ...outcome });
    }
    return { devices: outputs, unavailable: chosen.unavailable };
  });
  for (const { device, reason } of unavailable) note(`${device}: ${reason}`);
  const [ending = "ok"] = unavailable.map(({ kind }) => kind).sort((a, b) => exitCodes[b] - exitCodes[a]);
  return { devices, unavailable, ending };
}
