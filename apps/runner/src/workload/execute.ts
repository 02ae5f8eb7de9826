// Runs a checked workload on one device.

import { digest, SamebitError, type DeviceInfo, type DType, type Runtime, type Tensor } from "@samebit/core";
import type { Matrix } from "@samebit/matrix-files";
import { describeFailure } from "../failure.js";
import { defineJob, type JobContext } from "../isolation/job.js";
import { download, save } from "../matrices.js";
import { withRuntime } from "../runtime.js";
import { makeInputs, placed, queueSteps, type Values } from "./evaluate.js";
import { isReference } from "./fields.js";
import { InputFiles, makeInput } from "./inputs.js";
import { inCase } from "./sweep.js";
import { casesOf, describeValues, outputPath, type Case, type Workload } from "./workload.js";

export interface Request {
  readonly workload: Workload;
  readonly device: string | undefined;
  /** `outputs` digests and writes the outputs. `all` digests every value, and writes nothing. */
  readonly observe: "outputs" | "all";
  /** How many more runs to time. */
  readonly repeat: number;
  /** Digests under each case's label. The first value that departs from them comes back whole. */
  readonly expected?: ReadonlyMap<string, readonly string[]>;
}

export interface ValueRecord {
  readonly name: string;
  readonly call: string;
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly digest: string;
  readonly file?: string;
}

export interface Timing {
  /** It includes compiling. */
  readonly firstMs: number;
  readonly medianMs?: number;
  /** The matrix products' operations over the median time of all the steps. */
  readonly gflops?: number;
}

export type CaseResult = { readonly label: string } & (
  | ({ readonly status: "done"; readonly values: readonly ValueRecord[] } & Timing)
  | { readonly status: "unsupported"; readonly reason: string }
);

export interface DeviceRun {
  readonly device: DeviceInfo;
  readonly cases: readonly CaseResult[];
  readonly explanations: readonly string[];
  readonly departure?: Matrix;
}

function matmulFlops({ steps }: Case, values: Values): number {
  let flops = 0;
  for (const { name, op, args, options } of steps) {
    const [a] = args;
    if (op !== "matmul" || !isReference(a)) continue;
    const shape = values.get(a.tensor)?.shape ?? [];
    const depth = shape.at(options.transposeA === true && shape.length > 1 ? -2 : -1) ?? 0;
    flops += 2 * depth * (values.get(name)?.size ?? 0);
  }
  return flops;
}

/** One run of the steps. Values that are not `kept` are disposed before they are computed, so they can fuse away. */
async function runOnce<T>(
  runtime: Runtime,
  one: Case,
  inputs: Values,
  kept: readonly string[],
  use: (values: Values, ms: number) => Promise<T> | T,
): Promise<T> {
  const startMs = performance.now();
  let values = inputs;
  runtime.scope(() => {
    values = queueSteps(runtime, one, inputs);
    for (const name of kept) values.get(name)?.keep();
  });
  try {
    await runtime.finish();
    return await use(values, performance.now() - startMs);
  } finally {
    for (const name of kept) if (!inputs.has(name)) values.get(name)?.dispose();
  }
}

const isOutOfRange = (error: unknown): boolean =>
  error instanceof SamebitError && error.code === "out-of-range";

/** The library's error does not say which call it came from, so the steps run again and each is read. */
async function findBadIndex(runtime: Runtime, one: Case, inputs: Values): Promise<unknown> {
  const values = queueSteps(runtime, one, inputs);
  for (const step of one.steps) {
    try {
      await values.get(step.name)?.readBytes();
    } catch (error) {
      return placed(error, step, one.label);
    }
  }
  return undefined;
}

async function runCases(
  runtime: Runtime,
  { workload, observe, repeat, expected }: Request,
  progress: JobContext["progress"],
  files: InputFiles,
): Promise<DeviceRun> {
  const { device } = runtime;
  const explanations: string[] = [];
  runtime.policy.addReporter(({ line }) => explanations.push(line));
  let departure: Matrix | undefined;

  async function record(one: Case, names: readonly string[], values: Values): Promise<ValueRecord[]> {
    const calls = describeValues(one);
    const records: ValueRecord[] = [];
    for (const [at, name] of names.entries()) {
      progress(`reading ${name} from ${device.id}${inCase(one.label)}`);
      const tensor = values.get(name) as Tensor;
      const found = {
        name,
        call: calls.get(name) ?? "",
        dtype: tensor.dtype,
        shape: tensor.shape,
        digest: await digest(tensor),
      };
      if (found.digest !== (expected?.get(one.label)?.[at] ?? found.digest))
        departure ??= await download(tensor);
      const path = observe === "outputs" ? one.outputs[at]?.path : undefined;
      const file = path && outputPath(path, device.id);
      if (file) await save(file, await download(tensor));
      records.push({ ...found, ...(file && { file }) });
    }
    return records;
  }

  async function runCase(one: Case, inputs: Values): Promise<CaseResult> {
    const outputs = one.outputs.map(({ name }) => name);
    const observed = observe === "all" ? [...describeValues(one).keys()] : outputs;
    await runtime.finish();
    const { flops, ...first } = await runOnce(runtime, one, inputs, observed, async (values, firstMs) => ({
      firstMs,
      flops: matmulFlops(one, values),
      values: await record(one, observed, values),
    }));
    // With fewer values kept, the steps fuse into other kernels, which must compile before they are timed.
    if (repeat > 0 && observe === "all") await runOnce(runtime, one, inputs, outputs, () => undefined);
    const times: number[] = [];
    while (times.length < repeat) {
      progress(`timing run ${times.length + 1} of ${repeat} on ${device.id}${inCase(one.label)}`);
      times.push(await runOnce(runtime, one, inputs, outputs, (_, ms) => ms));
    }
    const medianMs = times.sort((a, b) => a - b)[Math.floor(repeat / 2)];
    const gflops = medianMs !== undefined && flops > 0 ? flops / medianMs / 1e6 : undefined;
    return { label: one.label, status: "done", ...first, medianMs, gflops };
  }

  const cases: CaseResult[] = [];
  for (const one of casesOf(workload)) {
    progress(`running on ${device.id}${inCase(one.label)}`);
    let inputs: Values | undefined;
    try {
      inputs = await makeInputs(one, (input) => makeInput(runtime, input, files));
      cases.push(await runCase(one, inputs));
    } catch (error) {
      if (inputs && isOutOfRange(error)) throw (await findBadIndex(runtime, one, inputs)) ?? error;
      const failure = describeFailure(error);
      if (failure?.kind !== "missing") throw error;
      cases.push({ label: one.label, status: "unsupported", reason: failure.message });
    } finally {
      for (const tensor of inputs?.values() ?? []) tensor.dispose();
    }
  }
  return { device, cases, explanations, departure };
}

export function execute(
  request: Request,
  { backends, progress }: JobContext,
  files: InputFiles,
): Promise<DeviceRun> {
  const { device, workload } = request;
  progress(`opening ${device ?? "a device"}`);
  return withRuntime({ backends, device, subnormals: workload.subnormals }, (runtime) =>
    runCases(runtime, request, progress, files),
  );
}

/** The parent has read the files too, and given their notices. */
export default defineJob(import.meta.url, (request: Request, context) =>
  execute(request, context, new InputFiles(() => undefined)),
);
