// Runs an operation along an axis on a runtime, and holds its bits against the oracle.

import type { Adapter, Capabilities, Device, Plugin } from "@samebit/plugin-api";
import { expect, onTestFinished } from "vitest";
import * as samebit from "../src/index.js";
import type { DType, Runtime, Tensor } from "../src/index.js";
import { expectedLines, FLOATS, fromLines, ranking, toLines, type OperationName } from "./axis-oracle.js";
import { compiled } from "./backends.js";

/** Several files use it, so it stays open until their process ends. */
export const host = await samebit.createRuntime({ backends: [compiled.plugin] });

export type Values = (at: number, random: () => number) => number;

export interface Problem {
  readonly shape: readonly number[];
  readonly axis?: number;
  readonly dtype?: DType;
  readonly values?: Values;
  /** Makes the operand from the tensor of that shape. */
  readonly view?: <T extends DType>(x: Tensor<T>) => Tensor<T>;
}

function usualValues(dtype: DType): Values {
  if (dtype === "bool") return (_, random) => Number(random() < 0.3);
  if (dtype === "u8") return (_, random) => Math.floor(random() * 256);
  if (dtype === "i8") return (_, random) => Math.floor(random() * 256) - 128;
  if (dtype === "u32") return (_, random) => random() * 2 ** 32;
  if (dtype === "i32") return (_, random) => (random() - 0.5) * 2 ** 32;
  return (_, random) => (random() - 0.4) * (1 + 11 * random());
}

export function draw<T extends DType>(
  runtime: Runtime,
  dtype: T,
  shape: readonly number[],
  values = usualValues(dtype),
  seed = 1,
): Tensor<T> {
  let state = seed;
  const random = (): number => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const length = shape.reduce((count, size) => count * size, 1);
  const data = Float64Array.from({ length }, (_, at) => values(at, random));
  return runtime.tensor(dtype === "bool" ? Array.from(data, Boolean) : data, shape, { dtype });
}

export async function expectBits(actual: Tensor, expected: readonly number[], label: string): Promise<void> {
  const data = actual.dtype === "bool" ? expected.map(Boolean) : expected;
  const [got, wanted] = await Promise.all([
    actual.read(),
    host.tensor(data, undefined, { dtype: actual.dtype }).read(),
  ]);
  expect(got.length, label).toBe(wanted.length);
  const at = Array.from(got).findIndex((value, index) => !Object.is(value, wanted[index]));
  expect(got[at], `${label}, element ${at}`).toBe(wanted[at]);
}

export async function prepare(
  runtime: Runtime,
  { shape, axis, dtype = "f32", values, view = (x) => x }: Problem,
) {
  const x = view(draw(runtime, dtype, shape, values));
  const flat = await view(draw(host, dtype, shape, values)).read();
  const laidOut = axis === undefined ? [x.size] : x.shape;
  return {
    x,
    laidOut,
    lines: toLines(flat, laidOut, axis ?? 0),
    label: `${dtype} [${x.shape.join()}] axis ${axis}`,
  };
}

export function suits(name: OperationName, dtype: DType): boolean {
  return FLOATS.some((type) => type === dtype) || ["sum", "max", "min", "argmax", "argmin"].includes(name);
}

/** The layer norm gets a weight and a bias, and the RMS norm a weight and an epsilon. */
export async function check(runtime: Runtime, name: OperationName, problem: Problem): Promise<void> {
  const { x, laidOut, lines, label } = await prepare(runtime, problem);
  const { axis } = problem;
  const vector = (seed: number): Tensor => draw(runtime, x.dtype, [laidOut[axis ?? 0] ?? 0], undefined, seed);
  const weight = name.endsWith("Norm") ? vector(2) : undefined;
  const bias = name === "layerNorm" ? vector(3) : undefined;
  const epsilon = name === "rmsNorm" ? { epsilon: 0.03 } : {};
  const operation = samebit[name] as (x: Tensor, options: object) => Tensor;
  const actual = operation(x, { axis, weight, bias, ...epsilon });
  const expected = await expectedLines(host, name, x.dtype, lines, {
    ...(weight && { weight: Array.from(await weight.read()) }),
    ...(bias && { bias: Array.from(await bias.read()) }),
    ...epsilon,
  });
  await expectBits(actual, fromLines(expected, laidOut, axis ?? 0), `${name} of ${label}`);
}

export async function checkTopK(
  runtime: Runtime,
  k: number,
  problem: Problem & { axis: number },
): Promise<void> {
  const { x, lines, label } = await prepare(runtime, problem);
  const { axis } = problem;
  const { values, indices } = samebit.topK(x, k, { axis });
  const best = lines.map((line) => ranking(line).slice(0, k));
  const chosen = best.map((places, line) => places.map((at) => lines[line]?.[at] ?? 0));
  expect(values.shape).toEqual(x.shape.with(axis, k));
  await expectBits(indices, fromLines(best, x.shape, axis), `indices of the top ${k} of ${label}`);
  await expectBits(values, fromLines(chosen, x.shape, axis), `values of the top ${k} of ${label}`);
}

export interface Disguise {
  /** Lanes for a processor's kernels, or `undefined` for a GPU's. */
  readonly serialLanes: Capabilities["serialLanes"];
  readonly limits?: Partial<Capabilities["limits"]>;
  readonly environment?: Record<string, string>;
}

export const KINDS: [string, Disguise][] = [
  ["a processor", { serialLanes: 4 }],
  ["a GPU", { serialLanes: undefined }],
];

function withAdapters(plugin: Plugin, change: (adapter: Adapter) => Adapter): Plugin {
  return {
    ...plugin,
    async probe(context) {
      const found = await plugin.probe(context);
      return found.available ? { ...found, adapters: found.adapters.map(change) } : found;
    },
  };
}

/** Shows each device that the plugin opens to `watch`, which may wrap its methods. */
export function watched(plugin: Plugin, watch: (device: Device) => void): Plugin {
  return withAdapters(plugin, (adapter) => ({
    capabilities: adapter.capabilities,
    async open(options) {
      const device = await adapter.open(options);
      watch(device);
      return device;
    },
  }));
}

/** The plugin's device, reporting other capabilities and refusing a binding past them. It closes with the test. */
export async function disguised(
  plugin: Plugin,
  { serialLanes, limits, environment = {} }: Disguise,
): Promise<Runtime> {
  const strict = watched(plugin, (device) => {
    const submit = device.submit.bind(device);
    device.submit = (launches) => {
      const sizes = launches.flatMap(({ buffers }) => buffers.map(({ sizeBytes }) => sizeBytes));
      if (sizes.some((size) => size > (limits?.maxBindingBytes ?? Infinity)))
        throw new RangeError("A binding is too large");
      return submit(launches);
    };
  });
  const changed = withAdapters(strict, (adapter) => ({
    ...adapter,
    capabilities: {
      ...adapter.capabilities,
      serialLanes,
      limits: { ...adapter.capabilities.limits, ...limits },
    },
  }));
  const runtime = await samebit.createRuntime({ backends: [changed], environment });
  onTestFinished(() => runtime.close());
  return runtime;
}
