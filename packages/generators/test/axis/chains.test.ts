import { describe, expect, test } from "vitest";
import { planLineChain } from "../../src/index.js";
import { DISCRETE, MIN_SPEC, openRig, openRigs, posing } from "../matmul/rig.js";
import { ChainBuilder, example, EXAMPLES, expectSameBits, oneByOne } from "./chains.js";
import { randomChain, runChain, STORAGE, storesElements } from "./chains.js";

const [host, checking] = [await openRig("cpu"), await openRig("checking")];
const drivers = await openRigs("native", "vulkan", "opencl", "webgpu");
const native = drivers.find(({ name }) => name === "native");

const TIGHT = { ...MIN_SPEC, maxBindings: 8, maxBindingBytes: 2 ** 18, maxScalarBytes: 1024 };
const POSES = {
  processor: { serialLanes: 4, maskedAccess: [] },
  "processor with masks": { serialLanes: 8, maskedAccess: Object.keys(STORAGE) },
  gpu: { ...DISCRETE, limits: { maxVectorLanes: 4 } },
  "small processor": { limits: TIGHT },
  "small gpu": { ...DISCRETE, limits: { ...TIGHT, maxVectorLanes: 4 } },
  "gpu without fma": { ...DISCRETE, arithmetic: { fusedFma: false }, limits: { maxVectorLanes: 4 } },
};

/** A key names a kernel only among those of one device, so each pose has its own pipelines. */
const posed = (rig, name) => ({ ...posing(rig, POSES[name]), name, pipelines: new Map() });

/** Between them they take every walk. */
const SHORT = [
  [3, 1, 1],
  [2, 5, 1],
  [3, 49, 1],
  [70, 7, 1],
  [2, 9, 19],
  [66, 36, 1],
  [65, 35, 1],
  [67, 32, 1],
  [1, 70, 68],
  [2, 300, 3],
];
const LONG = [
  [2, 8300, 1],
  [5, 8192, 1],
  [70, 600, 1],
  [65, 672, 1],
  [1, 8200, 4],
  [1, 40, 1100],
];
const ALL_TYPES = ["f32", "f32", "f32", ...Object.keys(STORAGE)];

describe("a random chain has the bits of its members run one by one", () => {
  test.each([...Array(32).keys()])("on cpu and native, seed %i", async (seed) => {
    const shapes = [...SHORT, ...LONG];
    const given = randomChain(seed, shapes[seed % shapes.length], {
      types: ALL_TYPES,
      mostMembers: 4 + (seed % 20),
    });
    const expected = await oneByOne(host, given.builder);
    for (const name of Object.keys(POSES)) await expectSameBits(posed(host, name), given, expected, name);
    if (native) await expectSameBits(native, given, expected, "native");
  });

  test.each([...Array(SHORT.length).keys()])("with every access checked, seed %i", async (seed) => {
    const given = randomChain(100 + seed, SHORT[seed % SHORT.length], { types: ALL_TYPES, mostMembers: 5 });
    const expected = await oneByOne(host, given.builder);
    for (const name of ["processor", "processor with masks", "gpu"])
      await expectSameBits(posed(checking, name), given, expected, name);
  });

  test.each(drivers)("on $name", async (rig) => {
    const types = ALL_TYPES.filter((type) => type !== "f64" || rig.target.capabilities.f64);
    const shapes = [
      [3, 21, 1],
      [66, 36, 1],
      [2, 8300, 1],
    ];
    for (let seed = 0; seed < shapes.length; seed++) {
      const given = randomChain(201 + seed, shapes[seed % shapes.length], { types, mostMembers: 4 });
      await expectSameBits(rig, given, await oneByOne(host, given.builder), `seed ${seed}`);
    }
  });
});

describe.each(["processor", "gpu"])("on a %s", (pose) => {
  const rig = posed(host, pose);
  const planOf = ({ builder, outputs }) => planLineChain(builder.chain(outputs), rig.target);

  test.each(Object.keys(EXAMPLES))("%s stores no intermediate", async (name) => {
    for (const shape of [
      [4, 48, 1],
      [100, 4, 1],
      [100, 384, 1],
      [3, 20, 8],
    ]) {
      const { steps, workspaces } = planOf(example(name, shape));
      expect([steps.length, workspaces], `[${shape}]`).toEqual([1, []]);
    }
    for (const shape of [
      [2, 9000, 1],
      [1, 300, 70],
    ]) {
      const given = example(name, shape);
      expect(storesElements(planOf(given), given.builder), `[${shape}]`).toBe(false);
      await expectSameBits(rig, given, await oneByOne(host, given.builder), name);
    }
  });

  test("a costly value that feeds two statistics is computed once", () => {
    for (const shape of [
      [100, 384, 1],
      [2, 9000, 1],
    ]) {
      const keys = planOf(example("norm of gelu", shape)).steps.map(({ program }) => program.key);
      expect(keys.filter((key) => key.includes("gelu"))).toHaveLength(1);
    }
  });

  test.each([[[2, 40, 1]], [[2, 9000, 1]]])(
    "contraction in %j stays among element members",
    async (shape) => {
      const builder = new ChainBuilder(shape);
      const [a, b, c] = [builder.input(), builder.input(), builder.input()];
      const squares = builder.reduce("sum", builder.apply("identity", builder.apply("square", a)));
      const fused = builder.apply("add", builder.apply("multiply", a, b), c);
      const outputs = [squares, fused, builder.reduce("max", fused)];
      const [sums, elements, greatest] = await runChain(rig, { builder, outputs }, { contract: true });
      expect(sums).toEqual((await oneByOne(host, builder))(squares));
      expect(elements).toEqual(a.data.map((value, at) => STORAGE.f32.step(value, b.data[at], c.data[at])));
      expect(greatest[0]).toBe(Math.max(...elements.subarray(0, shape[1])));
    },
  );

  test("a sum that grows past one segment compiles nothing new", () => {
    const keys = [5, 8192, 8193, 30000].flatMap((length) => {
      const builder = new ChainBuilder([1, length, 1]);
      const { steps } = planOf({ builder, outputs: [builder.reduce("sum", builder.input())] });
      return steps.map(({ program }) => program.key);
    });
    expect(new Set(keys).size).toBe(1);
  });

  test("a line that grows compiles nothing new", () => {
    for (const name of Object.keys(EXAMPLES)) {
      const { builder, outputs } = example(name, [1, 1, 1]);
      const keys = new Set();
      for (let length = 2; length <= 2048; length += length < 80 ? 1 : 41) {
        const [shape, strides] = [
          [32, length, 1],
          [length, 1, 1],
        ];
        const inputs = builder.inputs.map(({ view }, at) => ({
          ...view,
          shape,
          strides: strides.with(0, at === 0 ? length : 0),
        }));
        const { steps } = planLineChain({ ...builder.chain(outputs), shape, inputs }, rig.target);
        for (const { program } of steps) keys.add(program.key);
      }
      expect([...keys], name).toHaveLength(1);
    }
  });
});
