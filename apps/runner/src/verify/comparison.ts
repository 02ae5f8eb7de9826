// Runs a workload on one device after another, and holds each to the reference: the manifest's digests,
// or else those of the first device that could run the case.

import type { Unavailable } from "../isolation/choice.js";
import { runIsolated, type IsolationOptions } from "../isolation/parent.js";
import { flushesSubnormals } from "../isolation/survey.js";
import executeJob, { type CaseResult, type DeviceRun, type Timing } from "../workload/execute.js";
import type { Workload } from "../workload/workload.js";
import type { Reference } from "./manifest.js";

export interface Row extends Partial<Timing> {
  readonly device: string;
  readonly case?: string;
  readonly status: "reference" | "same" | "different" | "unsupported" | Unavailable["status"];
  /** The first value that differs. */
  readonly step?: string;
  /** Of the case's last value. */
  readonly digest?: string;
  readonly reason?: string;
}

export interface Comparison {
  readonly runs: DeviceRun[];
  readonly rows: Row[];
  readonly failures: Unavailable[];
  /** Under each case's label. */
  readonly references: Map<string, Reference>;
}

export const digestsOf = ({ values }: Pick<Reference, "values">): string[] =>
  values.map(({ digest }) => digest);

function judge(
  { subnormals }: Workload,
  { device }: DeviceRun,
  result: CaseResult,
  references: Map<string, Reference>,
): Row {
  const row = { device: device.id, case: result.label };
  if (result.status === "unsupported") return { ...row, status: result.status, reason: result.reason };

  const { label, values, firstMs, medianMs, gflops } = result;
  const measured = { firstMs, medianMs, gflops, digest: values.at(-1)?.digest };
  const reference = references.get(label);
  if (!reference) {
    const { name, driver } = device.capabilities;
    references.set(label, {
      label,
      device: { id: device.id, name, driver, flushesSubnormals: flushesSubnormals(device) },
      subnormals,
      values,
    });
    return { ...row, status: "reference", ...measured };
  }
  const step = values.find(({ digest }, at) => digest !== reference.values[at]?.digest)?.name;
  return { ...row, status: step === undefined ? "same" : "different", step, ...measured };
}

export async function compareDevices(
  workload: Workload,
  devices: readonly string[],
  saved: readonly Reference[],
  options: IsolationOptions & { readonly repeat: number },
): Promise<Comparison> {
  const references = new Map(saved.map((reference) => [reference.label, reference]));
  const comparison: Comparison = { runs: [], rows: [], failures: [], references };
  for (const device of devices) {
    const expected = new Map([...references].map(([label, reference]) => [label, digestsOf(reference)]));
    const outcome = await runIsolated(
      executeJob,
      { workload, device, observe: "all", repeat: options.repeat, expected },
      options,
    );
    if (outcome.status !== "done") {
      comparison.failures.push({
        device,
        ...outcome,
        status: outcome.kind === "missing" ? "absent" : outcome.status,
      });
      continue;
    }
    const run = outcome.value;
    // A backend's name and an id can stand for one device, which cannot vouch for itself.
    if (comparison.runs.some((earlier) => earlier.device.id === run.device.id)) continue;
    comparison.runs.push(run);
    comparison.rows.push(...run.cases.map((result) => judge(workload, run, result, references)));
  }
  return comparison;
}
