// Finds every backend's devices without loading a driver in this process.

import { listDevices, type BackendReport, type DeviceDescription, type DeviceInfo } from "@samebit/core";
import type { Plugin } from "@samebit/plugin-api";
import { messageOf } from "../failure.js";
import { withRuntime } from "../runtime.js";
import { defineJob, type Failed } from "./job.js";
import { runIsolated, type IsolationOptions } from "./parent.js";

export interface SurveyedDevice extends DeviceDescription {
  /** What the probe found, if the device was opened. */
  readonly arithmetic?: DeviceInfo["arithmetic"];
  /** Why it could not be opened. */
  readonly refused?: string;
}

export interface Survey extends BackendReport<SurveyedDevice> {
  readonly failure?: Failed;
}

export const flushesSubnormals = ({ arithmetic }: SurveyedDevice): boolean =>
  arithmetic?.subnormals === false || arithmetic?.flushesF64 === true;

async function probe(backends: readonly Plugin[], device: DeviceDescription): Promise<SurveyedDevice> {
  try {
    return await withRuntime({ backends, device: device.id }, (runtime) => runtime.device);
  } catch (error) {
    return { ...device, refused: messageOf(error) };
  }
}

const surveyJob = defineJob(
  import.meta.url,
  async ({ backend, open }: { backend: string; open: boolean }, context): Promise<Survey> => {
    const backends = context.backends.filter(({ name }) => name === backend);
    const [report = { backend, devices: [] }] = await listDevices({ backends });
    if (!open) return report;
    const devices: SurveyedDevice[] = [];
    for (const device of report.devices) {
      context.progress(`probing ${device.id}`);
      devices.push(await probe(backends, device));
    }
    return { ...report, devices };
  },
);

export default surveyJob;

/** With `open`, each device's arithmetic is probed too. */
export function surveyBackends(
  backends: readonly Plugin[],
  { open = false, ...options }: IsolationOptions & { readonly open?: boolean },
): Promise<Survey[]> {
  options.progress?.("looking for devices");
  return Promise.all(
    backends.map(async ({ name: backend }) => {
      const outcome = await runIsolated(surveyJob, { backend, open }, options);
      return outcome.status === "done" ? outcome.value : { backend, devices: [], failure: outcome };
    }),
  );
}
