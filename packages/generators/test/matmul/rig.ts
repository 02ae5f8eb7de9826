// Runs plans on a backend through the bare contract, and makes the operands to run them on.

import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { available, isLong, lavapipe } from "@samebit/drivers";
import { openDevice, testContext } from "@samebit/harness";
import { whyUnsupported, rewrite } from "@samebit/kernel/internal";
import { isFloat } from "@samebit/kernel/ir";
import { opencl } from "@samebit/opencl-ffi";
import { closedAfterFile } from "@samebit/vitest-config/closing";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { expect } from "vitest";
import { elementCount, matmulCandidates, matmulShapeClass, planMatmul } from "../../src/index.js";
import { lower, probeArithmetic } from "@samebit/lowering";
import { ownProduct } from "../../../backends/cpu-reference/test/own-product.js";
import { flushing } from "../../../lowering/test/flushing.js";
import { difference, referenceProduct, seeded, TYPES } from "./oracle.js";

const PLUGINS = { cpu, checking: () => cpu({ checking: true }), native, vulkan, opencl, webgpu };

/** `undefined` where the backend has no device. */
export async function openRig(name) {
  // The validation layer is installed together with lavapipe.
  const context = testContext({
    variables: lavapipe() ? { SAMEBIT_VULKAN_VALIDATION: "1" } : {},
  });
  const found = await openDevice(PLUGINS[name](), { context });
  if (!available(`matmul on ${name}`, found, "run `pnpm test`, which installs the software drivers"))
    return undefined;
  const { device, capabilities } = found;
  // Plans use it only where a test poses with it.
  if (name === "cpu") Object.assign(device, ownProduct(device));
  closedAfterFile(device);
  const arithmetic = await probeArithmetic(device, capabilities);
  return { name, device, pipelines: new Map(), target: { capabilities, arithmetic, registered: [] } };
}

/** PoCL takes a second to compile a kernel, so only the long tests open it. */
export async function openRigs(...names) {
  const rigs = [];
  for (const name of names) if (isLong || name !== "opencl") rigs.push(await openRig(name));
  return rigs.filter(Boolean);
}

/** The same device, described otherwise to the planner. */
export function posing(rig, { limits, arithmetic, registered = [], ...capabilities }) {
  const own = rig.target.capabilities;
  const target = {
    capabilities: { ...own, ...capabilities, limits: { ...own.limits, ...limits } },
    arithmetic: { ...rig.target.arithmetic, ...arithmetic },
    registered,
  };
  return { ...rig, target, actual: rig.actual ?? rig.target };
}

/** The device with each float operation of its kernels replaced by what `change` gives, if anything. */
function alteredRig(rig, change) {
  const altered = () => (step, rewriter) => {
    if (step.kind !== "operation" || !isFloat(step.result.type.scalar)) return undefined;
    return (
      change(
        step.operation,
        step.operands.map((operand) => rewriter.expr(operand)),
      ) || undefined
    );
  };
  const calls = ["allocate", "free", "write", "read", "submit"];
  const device = Object.fromEntries(calls.map((call) => [call, (...given) => rig.device[call](...given)]));
  device.compile = (kernel, options) => rig.device.compile(rewrite(kernel, altered), options);
  return { ...rig, device, pipelines: new Map() };
}

/** The device with subnormals flushed in every kernel that it compiles, and known to the planner as such. */
export function flushingRig(rig) {
  const arithmetic = { ...rig.target.arithmetic, subnormals: false, flushesF64: true };
  return { ...alteredRig(rig, flushing), target: { ...rig.target, arithmetic } };
}

/** The device with every fma rounded twice, unknown to the planner. */
export const splittingRig = (rig) =>
  alteredRig(rig, (operation, [a, b, c]) => operation === "fma" && a.mul(b).add(c));

export const DISCRETE = { kind: "discrete-gpu", computeUnits: 132, serialLanes: undefined };

/** What the native backend adds to a processor. */
export const MASKING = { maskedAccess: ["f64", "f32", "i32", "u32"], prefetches: true };

export const MIN_SPEC = {
  maxWorkgroupInvocations: 128,
  maxWorkgroupSize: [128, 128, 64],
  maxWorkgroupBytes: 16384,
  maxScalarBytes: 128,
};

async function compile(rig, program) {
  const { device, target, actual = target } = rig;
  if (program.compile) {
    const inner = program.inner && (await pipelineOf(rig, program.inner));
    return { pipeline: await program.compile(inner?.pipeline), words: inner?.words ?? 0 };
  }
  const kernel = lower(program.build(), actual, {
    math: "strict",
    subnormals: "exact",
    hasKnownAnswer: true,
  });
  // Core moves scalars that do not fit into a buffer.
  expect(whyUnsupported({ ...kernel, scalars: [] }, target.capabilities)).toBeUndefined();
  return { pipeline: await device.compile(kernel, { math: "strict" }), words: kernel.scalars.length };
}

export function pipelineOf(rig, program) {
  if (!rig.pipelines.has(program.key)) rig.pipelines.set(program.key, compile(rig, program));
  return rig.pipelines.get(program.key);
}

/** Outputs start as garbage, except on the interpreter, which reports reads of what was never written. */
export async function runPlan(
  rig,
  plan,
  inputs,
  outputs,
  callWords = [],
  { startsFromOutputs = false } = {},
) {
  const { device, target } = rig;
  const sizes = [...inputs, ...outputs].map(({ byteLength }) => byteLength);
  sizes.push(...(plan.workspaces ?? []).map(({ sizeBytes }) => sizeBytes));
  const given = startsFromOutputs ? [...inputs, ...outputs] : inputs;
  const buffers = sizes.map((size, slot) => {
    const bytes = new Uint8Array(Math.max(1, Math.ceil(size / 16)) * 16).fill(0x7f);
    if (given[slot]) bytes.set(new Uint8Array(given[slot].buffer));
    const buffer = device.allocate(bytes.length);
    if (given[slot] || !target.capabilities.checksAccesses) device.write(buffer, 0, bytes);
    return buffer;
  });
  const launches = [];
  for (const step of plan.steps) {
    const { pipeline, words } = await pipelineOf(rig, step.program);
    const scalars = new Uint32Array(words);
    scalars.set([...step.scalars, ...(step.takesArguments ?? []).map((at) => callWords[at])]);
    const ranges = step.buffers.map(({ slot, offsetBytes, sizeBytes }) => {
      expect(sizeBytes).toBeLessThanOrEqual(target.capabilities.limits.maxBindingBytes);
      expect(offsetBytes + sizeBytes).toBeLessThanOrEqual(buffers[slot].sizeBytes);
      return { buffer: buffers[slot], offsetBytes, sizeBytes };
    });
    launches.push({ pipeline, buffers: ranges, scalars, grid: step.grid });
  }
  try {
    if (launches.length > 0) await device.submit(launches);
    for (const [at, output] of outputs.entries()) {
      const bytes = new Uint8Array(Math.ceil(output.byteLength / 4) * 4);
      if (bytes.length > 0) await device.read(buffers[inputs.length + at], 0, bytes);
      new Uint8Array(output.buffer).set(bytes.subarray(0, output.byteLength));
    }
    return outputs;
  } finally {
    for (const buffer of buffers) device.free(buffer);
  }
}

/** Random elements under a view. `pad` lengthens the lines, `step` spreads them, and `shared` axes broadcast. */
export function matrix(
  type,
  shape,
  { transposed = false, offset = 0, pad = 0, step = 1, shared = [], seed = 1 } = {},
) {
  const last = shape.length - 1;
  const order = [...shape.keys()].reverse();
  if (transposed) order.splice(0, 2, last - 1, last);
  const strides = shape.map(() => 0);
  let length = step;
  for (const [at, axis] of order.entries()) {
    if (shared.includes(axis)) continue;
    strides[axis] = length;
    length = length * shape[axis] + (at === 0 ? pad : 0);
  }
  const random = seeded(seed + elementCount(shape));
  const { Stored, draw } = TYPES[type];
  return {
    view: { type, shape, strides, offset },
    data: Stored.from({ length: offset + length }, () => draw(random)),
  };
}

export function problem({ type = "f32", batch = [], m, n, k, a = {}, b = {} }) {
  const operands = {
    a: matrix(type, [...batch, m, k], a),
    b: matrix(type, [...batch, k, n], { seed: 2, ...b }),
  };
  return { ...operands, request: { a: operands.a.view, b: operands.b.view } };
}

export const TRANSPOSES = [false, true].flatMap((a) =>
  [false, true].map((b) => ({ a: { transposed: a }, b: { transposed: b } })),
);

export function candidatesFor(rig, { request }, forced) {
  return matmulCandidates(matmulShapeClass(request), rig.target, forced).candidates;
}

export const exactOnes = (candidates) => candidates.filter(({ matrixUnits }) => !matrixUnits);

export async function multiply(rig, { a, b, request }, candidate) {
  const plan = planMatmul(request, rig.target, candidate);
  const count = elementCount([...request.a.shape.slice(0, -1), request.b.shape.at(-1)]);
  const inputs = [a, b].flatMap((operand) => operand.inputs ?? [operand.data]);
  const words = [a, b].flatMap((operand) => operand.words ?? []);
  const [product] = await runPlan(rig, plan, inputs, [new TYPES[a.view.type].Sums(count)], words);
  return { plan, product };
}

const references = new WeakMap();

export function referenceOf(given) {
  if (!references.has(given)) references.set(given, referenceProduct(given.a, given.b));
  return references.get(given);
}

export async function expectExact(rig, given, candidate) {
  const { plan, product } = await multiply(rig, given, candidate);
  const what = `${rig.name} ${plan.variant} ${JSON.stringify(given.request)}`;
  expect(difference(product, referenceOf(given)), what).toBeUndefined();
  return plan;
}
