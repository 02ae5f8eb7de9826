// The probe, against the CPU with one fault at a time put into every kernel that it compiles.

import { rewrite } from "@samebit/kernel/internal";
import { DeviceError } from "@samebit/plugin-api";
import { expect, test } from "vitest";
import { describeArithmetic, probeArithmetic } from "../src/index.js";
import { formats, highOf, isTiny, signOf, withHigh } from "../src/math/format.js";
import { applying, evaluate, expectRows, operandColumns } from "./cases.js";
import { faulty } from "./faulty.js";
import { flushing } from "./flushing.js";
import { splitFmas, SPLITS } from "./splitting-compiler.js";
import { reference } from "./suite.js";

const probe = ({ device, capabilities }) => probeArithmetic(device, capabilities);
const SOUND = { fusedFma: true, subnormals: true, f64: true };

/** The operands of the operation that made a value, if it is the one named. */
function madeBy(operation, x) {
  const made = x.emitter.definitionOf(x.value);
  return made?.operation === operation && made.operands.map((value) => new x.constructor(x.emitter, value));
}

/** As ARM's processors do: a product that takes the least normal number toward zero is flushed, however small. */
function flushingBeforeRounding(operation, [a, b, c]) {
  if (operation !== "fma") return flushing(operation, b ? [a, b] : [a]);
  const sum = flushing(operation, [a, b, c]);
  const leastNormal = 2 ** (1 - formats[a.type].bias);
  const opposed = signOf(a)
    .xor(signOf(b))
    .ne(signOf(c))
    .and(isTiny(a).or(isTiny(b)).not());
  const roundedUp = opposed.and(sum.eq(c)).and(c.eq(leastNormal).or(c.eq(-leastNormal)));
  return roundedUp.select(withHigh(c.like(0), signOf(c)), sum);
}

test("a sound device takes one compile, and has nothing to report", async () => {
  const sound = faulty(() => false);
  const arithmetic = await probe(sound);
  expect(arithmetic).toStrictEqual(SOUND);
  expect(sound.device.compiles).toBe(1);
  expect(describeArithmetic(arithmetic)).toEqual({});
});

test.each([
  [
    "splits fma",
    (operation, [a, b, c]) => operation === "fma" && a.mul(b).add(c),
    { fusedFma: false, splitsF64Fma: true, foldsFma: true },
  ],
  [
    "multiplies out two constant factors",
    (operation, [a, b, c]) =>
      operation === "fma" &&
      [a, b].every((x) => x.emitter.constantOf(x.value) !== undefined) &&
      a.mul(b).add(c),
    { foldsFma: true },
  ],
  [
    "contracts",
    (operation, [a, b]) =>
      operation === "add" && madeBy("mul", a) && madeBy("mul", a)[0].fma(madeBy("mul", a)[1], b),
    { rearranges: true },
  ],
  [
    "cancels (a + b) − a",
    (operation, [a, b]) =>
      operation === "sub" && madeBy("add", a)[0]?.value === b.value && madeBy("add", a)[1],
    { rearranges: true },
  ],
  [
    "folds a · 0",
    (operation, [, b]) => operation === "mul" && b.emitter.constantOf(b.value) === 0 && b,
    { rearranges: true },
  ],
  [
    "thinks that nothing is NaN",
    (operation, [a, b]) => operation === "ne" && a.lt(b).or(b.lt(a)),
    { rearranges: true },
  ],
  [
    "divides by multiplying",
    (operation, [a, b]) => operation === "div" && a.mul(b.like(1).div(b)),
    { inexactOperations: ["div"] },
  ],
  [
    "drops NaN from a maximum",
    (operation, [a, b]) => operation === "maximum" && a.lt(b).select(b, a),
    { inexactOperations: ["maximum"] },
  ],
  [
    "rounds halves up",
    (operation, [a]) => operation === "roundEven" && a.add(0.5).floor(),
    { inexactOperations: ["roundEven"] },
  ],
  [
    "rounds a large u32 twice",
    (operation, [a], to) =>
      operation === "convert" &&
      a.type === "u32" &&
      a
        .and(2 ** 31 - 1)
        .cast(to)
        .add(
          a
            .shr(31)
            .cast(to)
            .mul(2 ** 31),
        ),
    { inexactOperations: ["convert"] },
  ],
  ["flushes", flushing, { subnormals: false, flushesF64: true }],
  ["flushes before it rounds", flushingBeforeRounding, { subnormals: false, flushesF64: true }],
  [
    "multiplies f64 in f32",
    (operation, [a, b]) => operation === "mul" && a.cast("f32").mul(b.cast("f32")).cast(a.type),
    { f64: false },
  ],
])("a device that %s is found out", async (_, fault, found) => {
  expect(await probe(faulty(fault))).toStrictEqual({ ...SOUND, ...found });
});

function splitting(choose, claims) {
  const { device, capabilities } = faulty(() => false, claims);
  const compile = (kernel, options) => device.compile(splitFmas(kernel, choose), options);
  return { device: { ...device, compile }, capabilities };
}

test.each(["shares a product with a mul", "adds one product twice", "moves a common addend out of a select"])(
  "a compiler that %s is found out, and keeps its own fma",
  async (name) => {
    expect(await probe(splitting(SPLITS[name]))).toStrictEqual({ ...SOUND, rearranges: true });
  },
);

test("fma is emulated where pins do not keep it whole", async () => {
  // It splits an fma whose addend was computed.
  const stubborn = ({ all, made }) => all("fma").filter(({ operands }) => made(operands[2]).kind !== "load");
  const found = { rearranges: true, fusedFma: false, splitsF64Fma: true };
  expect(await probe(splitting(stubborn))).toStrictEqual({ ...SOUND, ...found });
});

test.each(Object.keys(SPLITS).flatMap((name) => ["f32", "f64"].map((type) => [name, type])))(
  "a compiler that %s gives the reference bits in %s",
  async (name, type) => {
    const target = { ...splitting(SPLITS[name]), arithmetic: { ...SOUND, rearranges: true } };
    const formulas = {
      error: (a, b) => a.fma(b, a.mul(b).neg()),
      commuted: (a, b) => b.fma(a, a.mul(b).neg()),
      computed: (a, b, c) => a.add(c).fma(b, a.add(c).mul(b).neg()),
      twice: (a, b, c) => a.fma(b, a.fma(b, c)),
      selected: (a, b, c) => a.lt(b).select(a.fma(b, c), c.fma(c, c)),
      constants: (a) => a.like(1 / 3).fma(0.7, a),
    };
    const columns = operandColumns(type, 2048);
    const [got, wanted] = await Promise.all(
      [target, reference].map((on) => evaluate(on, type, formulas, columns)),
    );
    for (const formula of Object.keys(formulas))
      expectRows(formula, got[formula], columns, (_, at) => wanted[formula][at]);
  },
);

test("a software device's bound on loops is measured, unless it states one", async () => {
  const cutting = (claims) => {
    const { device, capabilities } = faulty(() => false, { kind: "software", ...claims });
    const cut = (step, rewriter) => {
      if (step.kind === "for") rewriter.define(step.end, rewriter.expr(step.end).min(1000));
    };
    const compile = (kernel, options) =>
      device.compile(
        rewrite(kernel, () => cut),
        options,
      );
    return { device: { ...device, compile }, capabilities };
  };
  expect(await probe(faulty(() => false, { kind: "software" }))).toStrictEqual(SOUND);
  expect(await probe(cutting({}))).toStrictEqual({ ...SOUND, maxLoopIterations: 1000 });
  expect(await probe(cutting({ maxLoopIterations: 500 }))).toStrictEqual({
    ...SOUND,
    maxLoopIterations: 500,
  });
});

test("f64 that does not compile is hidden", async () => {
  const refusing = faulty((_, [a]) => {
    if (a.type === "f64") throw new DeviceError("compile-failed", "no doubles");
  });
  expect(await probe(refusing)).toStrictEqual({ ...SOUND, f64: false });
});

test("a device that rounds wrongly is refused, with the reason", async () => {
  const dropsLastBit = (operation, [a, b]) =>
    operation === "mul" && a.type === "f32" && withHigh(a, highOf(a.mul(b)).and(0xfffffffe));
  await expect(probe(faulty(dropsLastBit, { name: "Sloppy" }))).rejects.toThrow(
    /^Sloppy cannot give the same bits as other devices: it does not round to nearest even \(f32 operands/,
  );
});

test("a lost device is not mistaken for one without f64", async () => {
  const lost = faulty((_, [a]) => {
    if (a.type === "f64") throw new DeviceError("device-lost", "gone");
  });
  await expect(probe(lost)).rejects.toMatchObject({ code: "device-lost" });
});

test("on a flushing device, a mark or the option keeps subnormals, and nothing else does", async () => {
  const device = faulty(flushing);
  const target = { ...device, arithmetic: await probe(device) };
  const columns = operandColumns("f32", 2048);
  const products = async (options) =>
    (await evaluate(target, "f32", applying(["mul"]), columns, options)).mul;
  const exact = await products({ subnormals: "exact" });
  expectRows("mul", exact, columns, ([a, b]) => Math.fround(a * b));
  expect(await products({ subnormals: "device", keepSubnormals: true })).toEqual(exact);
  expect(await products({ subnormals: "device" })).not.toEqual(exact);
});

test("the notes name the types and the way out", () => {
  const notes = describeArithmetic({ fusedFma: false, subnormals: false, f64: true, flushesF64: true });
  expect(notes.emulatedFma).toMatch(/for f32, .*fast-math/);
  expect(notes.flushedSubnormals).toMatch(/f32 below 1.2e-38, f64 below 2.2e-308.*emulated/);
});
