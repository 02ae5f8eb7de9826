// A length that grows, as a key-value cache's does or a prompt's, must not keep asking for new kernels.

import { describe, expect, test } from "vitest";
import { denseView, planMatmul, prologueObstacle } from "../../src/index.js";
import { PROLOGUES } from "./computed.js";
import { candidatesFor, DISCRETE, exactOnes, expectExact, openRigs, posing, problem } from "./rig.js";

const [cpu, ...drivers] = await openRigs("cpu", "native", "vulkan", "opencl", "webgpu");
const ROOMY = { maxWorkgroupBytes: 49152 };
const GPUS = [
  { ...posing(cpu, { ...DISCRETE, limits: ROOMY }), name: "a discrete GPU" },
  { ...posing(cpu, { ...DISCRETE, arithmetic: { subnormals: false } }), name: "a GPU that flushes" },
];
const PROCESSORS = [
  { ...posing(cpu, { registered: cpu.device.registered }), name: "a backend's own kernel" },
  cpu,
  ...drivers,
];

const [HEADS, WIDTH, CAPACITY] = [12, 64, 2048];
/** Every length at first, and then each remainder of 4 around the powers of two. */
const LENGTHS = Array.from({ length: CAPACITY }, (_, at) => at + 1).filter(
  (at) => at < 70 || (at + 3) % 128 < 8,
);

/** As a scheduler would: with the prologues where nothing is against them. */
function keysOf(rig, request) {
  const [candidate] = exactOnes(candidatesFor(rig, { request }));
  const fuses = !prologueObstacle(request, rig.target, candidate);
  const { steps } = planMatmul(fuses ? request : { ...request, prologues: undefined }, rig.target, candidate);
  // A backend's own pipelines have no `build`, and cost nothing to make.
  return [
    `fuses ${fuses}`,
    ...steps.flatMap(({ program }) => (program.build ? program.key : (program.inner?.key ?? []))),
  ];
}

function lengthsThatCompile(rig, requestOf) {
  const seen = new Set();
  return LENGTHS.filter((length) => {
    const before = seen.size;
    for (const key of keysOf(rig, requestOf(length))) seen.add(key);
    return seen.size > before;
  });
}

const scaling = { program: PROLOGUES.scaled.program, inputs: [] };
const cached = (type, length) => ({
  ...denseView(type, [HEADS, CAPACITY, WIDTH]),
  shape: [HEADS, length, WIDTH],
});
const transposed = ({ shape: [heads, rows, columns], strides: [head, row, column], ...view }) => ({
  ...view,
  shape: [heads, columns, rows],
  strides: [head, column, row],
});
const scores = (type, length) => ({
  a: denseView(type, [HEADS, 1, WIDTH]),
  b: transposed(cached(type, length)),
});
const mixture = (type, length) => ({ a: denseView(type, [HEADS, 1, length]), b: cached(type, length) });

const DECODING = {
  "scaled scores": (length) => ({ ...scores("f32", length), epilogue: scaling }),
  "scores of a scaled query": (length) => {
    const request = scores("f32", length);
    return { ...request, prologues: { a: { ...scaling, inputs: [request.a] } } };
  },
  "the mixture of values": (length) => ({ ...mixture("f32", length), epilogue: scaling }),
  "the mixture in f16": (length) => mixture("f16", length),
  "the mixture of widened values": (length) => ({
    ...mixture("f32", length),
    prologues: { b: { program: PROLOGUES.widened.program, inputs: [cached("f16", length)] } },
  }),
};

const layer = (length) => ({ a: denseView("f32", [length, 768]), b: denseView("f32", [768, 768]) });

describe.each([...GPUS, ...PROCESSORS])("$name", (rig) => {
  test.each(Object.keys(DECODING))("compiles nothing after the second token for %s", (name) => {
    expect(lengthsThatCompile(rig, DECODING[name]).at(-1)).toBeLessThanOrEqual(2);
  });

  test("has few kernels for a layer, over all prompts", () => {
    const later = lengthsThatCompile(rig, layer).filter((length) => length > 5);
    const hasTwoBlocks = rig.target.capabilities.serialLanes === 16;
    expect(later.length).toBeLessThanOrEqual(GPUS.includes(rig) ? 3 : Number(hasTwoBlocks));
  });
});

test("a GPU's split product is exact on both sides of the first chunk's end", async () => {
  for (const k of [1, 67, 512, 513]) {
    const { variant } = await expectExact(GPUS[0], problem({ batch: [3], m: 1, n: 8, k }));
    expect(variant).toContain("split");
  }
});
