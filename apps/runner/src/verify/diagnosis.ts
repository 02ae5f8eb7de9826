// Explains a device's first difference. Digests name the step. For the element, a device that agrees with
// the reference runs the case again; for the cause, both run it with each suspected cause taken away.

import { runIsolated, type IsolationOptions } from "../isolation/parent.js";
import { flushesSubnormals } from "../isolation/survey.js";
import type { Grants } from "../options.js";
import { formatType } from "../terminal/output.js";
import executeJob, { type DeviceRun, type ValueRecord } from "../workload/execute.js";
import { inCase } from "../workload/sweep.js";
import { casesOf, resultNames, type Workload } from "../workload/workload.js";
import { digestsOf, type Comparison } from "./comparison.js";
import { compareElements, type ElementDifference } from "./elements.js";

export interface Difference extends Pick<ValueRecord, "call" | "dtype" | "shape"> {
  readonly device: string;
  /** A device's id, or "the manifest". */
  readonly reference: string;
  readonly case: string;
  readonly step: string;
  /** Absent where no device here gives the reference's bits. */
  readonly element: ElementDifference | undefined;
  readonly grants: Grants;
  readonly subnormals: Workload["subnormals"];
  /** The `SAMEBIT_` variables that are set. */
  readonly switches: Readonly<Record<string, string>>;
  /** The optimiser's decisions about this operation on this device. */
  readonly explanations: readonly string[];
  readonly cause?:
    | { readonly kind: "grant" | "flushed-in-manifest" | "perhaps-flushed-subnormals" }
    | { readonly kind: "flushed-subnormals"; readonly devices: readonly string[] };
}

function digestsIn(run: DeviceRun | undefined, label: string): string[] {
  const result = run?.cases.find((one) => one.label === label);
  return result?.status === "done" ? digestsOf(result) : [];
}

export async function diagnose(
  suspect: DeviceRun,
  workload: Workload,
  { rows, runs, references }: Comparison,
  options: IsolationOptions & Pick<Difference, "switches"> & { readonly against?: string },
): Promise<Difference | undefined> {
  const { id } = suspect.device;
  const { case: label = "", step } = {
    ...rows.find((row) => row.device === id && row.status === "different"),
  };
  const reference = references.get(label);
  const at = reference?.values.findIndex(({ name }) => name === step) ?? -1;
  const value = reference?.values[at];
  if (!reference || !value) return undefined;

  const cases = workload.cases.filter((one) => one.label === label);
  const [expected, actual] = [digestsOf(reference), digestsIn(suspect, label)];
  const witness = runs.find((run) =>
    expected.slice(0, at + 1).every((digest, index) => digest === digestsIn(run, label)[index]),
  );

  const [differing] = casesOf({ ...workload, cases });
  const made = differing?.steps.find((one) => resultNames(one).includes(value.name));
  const granted = Object.keys(made?.grants ?? {}).length > 0;

  async function again(
    { device }: DeviceRun,
    changes: Partial<Workload> = {},
  ): Promise<DeviceRun | undefined> {
    const request = {
      workload: { ...workload, cases, ...changes },
      device: device.id,
      expected: new Map([[label, actual]]),
    };
    const outcome = await runIsolated(executeJob, { ...request, observe: "all", repeat: 0 }, options);
    return outcome.status === "done" ? outcome.value : undefined;
  }

  /** A grant can flush subnormals in either mode, so every trial is without the step's grants. */
  async function agreesWith(subnormals: Workload["subnormals"]): Promise<boolean> {
    const digestOn = async (run: DeviceRun): Promise<string | undefined> =>
      digestsIn(
        granted || flushesSubnormals(run.device)
          ? await again(run, { strictStep: made?.name, subnormals })
          : run,
        label,
      )[at];
    const theirs = witness ? await digestOn(witness) : granted ? undefined : expected[at];
    return theirs !== undefined && theirs === (await digestOn(suspect));
  }

  async function findCause(referenceFlushed: boolean): Promise<Difference["cause"]> {
    if (granted && (await agreesWith(workload.subnormals))) return { kind: "grant" };
    const flushing = [suspect, witness].flatMap((run) =>
      run && flushesSubnormals(run.device) ? run.device.id : [],
    );
    if (workload.subnormals === "device" && flushing.length > 0 && (await agreesWith("exact")))
      return { kind: "flushed-subnormals", devices: flushing };
    // With no witness, the reference is a manifest.
    if (witness || !referenceFlushed) return undefined;
    const canFlush = workload.subnormals === "exact" && flushing.length > 0;
    const flushed = canFlush ? await again(suspect, { subnormals: "device" }) : undefined;
    return {
      kind:
        digestsIn(flushed, label)[at] === expected[at] ? "flushed-in-manifest" : "perhaps-flushed-subnormals",
    };
  }

  const wanted = witness && (await again(witness));
  const repeated = digestsIn(wanted, label)[at] === value.digest ? wanted?.departure : undefined;
  return {
    device: id,
    reference: options.against === undefined ? reference.device.id : "the manifest",
    case: label,
    step: value.name,
    call: value.call,
    dtype: value.dtype,
    shape: value.shape,
    element: repeated && suspect.departure && compareElements(repeated, suspect.departure),
    grants: made?.grants ?? {},
    subnormals: workload.subnormals,
    switches: options.switches,
    explanations: suspect.explanations.filter(
      (line) => made && line.split(" ")[1]?.split("+").includes(made.op),
    ),
    cause: await findCause(reference.device.flushesSubnormals && reference.subnormals === "device"),
  };
}

function describeElement({ element, call, reference }: Difference): string[] {
  if (call === "file") return ["the input file holds other values than it did"];
  if (!element) return ["no device here gives the reference's bits, so no element can be shown"];
  const { index, expected, actual, ulp, differingCount, size, maxUlp } = element;
  return [
    `element [${index.join(", ")}] is ${actual}, and ${expected} by ${reference}${ulp === null ? "" : `: ${ulp} ulp apart`}`,
    `${differingCount} of ${size} elements differ${maxUlp === null ? "" : `, by at most ${maxUlp} ulp`}`,
  ];
}

const SAVE_AGAIN = "save the manifest again with exact subnormals, which are the default";

function describeCause({ cause }: Difference): string[] {
  switch (cause?.kind) {
    case "grant":
      return ["cause: a grant; without this step's grants, it agrees"];
    case "flushed-subnormals":
      return [
        `cause: flushed subnormals on ${cause.devices.join(" and ")}; with --subnormals exact, this step agrees`,
      ];
    case "flushed-in-manifest":
      return [
        "cause: the manifest was saved with subnormals flushed; with --subnormals device, this step agrees",
        SAVE_AGAIN,
      ];
    case "perhaps-flushed-subnormals":
      return ["possible cause: the manifest was saved on a device that flushes subnormals", SAVE_AGAIN];
    case undefined:
      return [];
  }
}

export function describeDifference(difference: Difference): { title: string; lines: string[] } {
  const { device, reference, step, call, grants, subnormals, switches, explanations } = difference;
  const list = (entries: object): string =>
    Object.entries(entries)
      .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
      .join(" ") || "none";
  return {
    title: `${device} first differs from ${reference} at ${step}${inCase(difference.case)}`,
    lines: [
      `${step} = ${call}, ${formatType(difference)}`,
      ...describeElement(difference),
      ...describeCause(difference),
      `grants: ${list(grants)}`,
      `subnormals: ${subnormals}`,
      `switches: ${list(switches)}`,
      ...explanations,
    ],
  };
}
