// What lowering promises, checked on one device. Exact operations are judged by the host's arithmetic, and
// the transcendental functions by the CPU's bits, which accuracy.test.ts judges against series.

import { cpu } from "@samebit/cpu-reference";
import { openDevice, runKernel } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import { narrowF16, operations, widenF16 } from "@samebit/kernel/ir";
import { afterAll, expect, test } from "vitest";
import { floatArrays, randomFrom, samplesFor } from "../scripts/samples.js";
import { lower, probeArithmetic } from "../src/index.js";
import { formats, highOf } from "../src/math/format.js";
import { applying, edges, evaluate, expectRows, FIRST_FUNCTIONS, FORMATS, operandColumns } from "./cases.js";

/** A probed device, closed when the file's tests end. */
export async function openTarget(plugin) {
  const opened = await openDevice(plugin);
  if (!opened) return undefined;
  afterAll(() => opened.device.close());
  return { ...opened, arithmetic: await probeArithmetic(opened.device, opened.capabilities) };
}

export const reference = await openTarget(cpu());

const EXACT = "add sub mul fma neg floor roundEven div sqrt minimum maximum eq ne lt le".split(" ");

/** Integers of 32 significant bits: the high word of |a| with its top bit set. NaN is taken as zero. */
const asWord = (a, type) =>
  a
    .isNaN()
    .select(0, highOf(a))
    .or(2 ** 31)
    .bitcast(type);
const hostWord = (round, a) => formats[round === Math.fround ? "f32" : "f64"].high(Math.abs(a) || 0);

const fma = (round) => {
  const type = round === Math.fround ? "f32" : "f64";
  return operations.fma.meaning({ operand: type, result: type });
};

/** Each is a pattern that some compiler simplifies: in the builder, and on the host with `round` after each step. */
const TEMPTATIONS = {
  "(a + b) − a": [(a, b) => a.add(b).sub(a), (r, a, b) => r(r(a + b) - a)],
  "a·b + c": [(a, b, c) => a.mul(b).add(c), (r, a, b, c) => r(r(a * b) + c)],
  "a·c + b·c": [(a, b, c) => a.mul(c).add(b.mul(c)), (r, a, b, c) => r(r(a * c) + r(b * c))],
  "(a·3)·7": [(a) => a.mul(3).mul(7), (r, a) => r(r(a * 3) * 7)],
  "a·0": [(a) => a.mul(0), (_, a) => a * 0],
  "a + 0": [(a) => a.add(0), (_, a) => a + 0],
  "a − a": [(a) => a.sub(a), (_, a) => a - a],
  "a + −a": [(a) => a.add(a.neg()), (_, a) => a + -a],
  "−(b − c)": [(_, b, c) => b.sub(c).neg(), (r, _, b, c) => -r(b - c)],
  "fma(a, 1, 0)": [(a) => a.fma(1, 0), (_, a) => a + 0],
  "fma(⅓, 0.7, c)": [(a, _, c) => a.like(1 / 3).fma(0.7, c), (r, _a, _b, c) => fma(r)(r(1 / 3), r(0.7), c)],
  "a·(b < c)": [(a, b, c) => a.mul(b.lt(c).cast(a.type)), (_, a, b, c) => a * Number(b < c)],
  "a < b ? a : b": [(a, b) => a.lt(b).select(a, b), (_, a, b) => (a < b ? a : b)],
  "not (a < b)": [(a, b) => a.lt(b).not(), (_, a, b) => Number(!(a < b))],
  "a ≠ a": [(a) => a.ne(a), (_, a) => Number(Number.isNaN(a))],
  "∞ − ∞": [(a) => a.like(Infinity).sub(Infinity), () => NaN],
  "u32 to float": [(a) => asWord(a, "u32").cast(a.type), (r, a) => r(hostWord(r, a) + 2 ** 31)],
  "i32 to float": [(a) => asWord(a, "i32").cast(a.type), (r, a) => r(hostWord(r, a) - 2 ** 31)],
  "a / 3": [(a) => a.div(3), (r, a) => r(a / 3)],
};

function testType(target, type, lanes) {
  const { round, bias } = FORMATS[type];
  const columns = operandColumns(type, 16_384);

  test(`${type}: exact operations round correctly, subnormals included`, async () => {
    const other = type === "f32" ? "f64" : "f32";
    const formulas = { ...applying(EXACT), ...(target.arithmetic.f64 && { convert: (a) => a.cast(other) }) };
    const { convert = [], ...results } = await evaluate(target, type, formulas, columns, { lanes });
    expectRows("convert", convert, columns, ([a]) => Math.fround(a));
    for (const [name, got] of Object.entries(results)) {
      const meaning = operations[name].meaning({ operand: type, result: type });
      expectRows(name, got, columns, (operands) => meaning(...operands));
    }
  });

  test(`${type}: nothing is contracted, reassociated or folded`, async () => {
    // Far from the subnormals, so that the device's own operations are the ones under test.
    const roomy = columns.map((column) => column.map((x) => (Math.abs(x) < 2 ** (-bias / 3) ? x * 0 : x)));
    const formulas = Object.fromEntries(Object.entries(TEMPTATIONS).map(([name, [built]]) => [name, built]));
    const results = await evaluate(target, type, formulas, roomy, { lanes, subnormals: "device" });
    for (const [name, [, meaning]] of Object.entries(TEMPTATIONS)) {
      expectRows(name, results[name], roomy, (operands) => meaning(round, ...operands));
    }
  });

  test(`${type}: the functions have the CPU's bits, with no request to keep subnormals`, async () => {
    const samples = FIRST_FUNCTIONS.flatMap((name) => [...samplesFor(name, type, 1024)]);
    const xs = [floatArrays[type].from([...edges(type), ...samples].slice(0, samples.length))];
    const options = { lanes, subnormals: "device" };
    const results = await evaluate(target, type, applying(FIRST_FUNCTIONS), xs, options);
    const expected = await evaluate(reference, type, applying(FIRST_FUNCTIONS), xs);
    for (const name of FIRST_FUNCTIONS) expectRows(name, results[name], xs, (_, at) => expected[name][at]);
  });
}

async function run(target, body, arrays, workgroups) {
  const kernel = buildKernel({ name: "narrow", workgroupSize: 4 }, body);
  const lowered = lower(kernel, target, { math: "strict", subnormals: "device" });
  return runKernel(target.device, lowered, { arrays, grid: [workgroups, 1, 1] });
}

function testHalves(target, lanes) {
  test("every f16 widens exactly, and a product rounds to f32 before it narrows", async () => {
    const halves = Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits);
    // Each product lies at or beside the midpoint of two halves, where a skipped rounding shows.
    const midpoint = (bits) => (widenF16(bits) + widenF16(bits + 1)) / 2;
    const thirds = Float32Array.from(
      halves,
      (bits) => (midpoint(bits) / 3) * (1 + ((bits % 5) - 2) * 2 ** -24),
    );
    thirds.set([65520 / 3, 65519 / 3, 1e30, -Infinity, 1e-30, -1e-30], 0x7c01);
    const body = (k) => {
      const at = k.globalId.x.mul(lanes);
      const [narrow, wide] = [k.output("narrow", "f16"), k.output("wide", "f32")];
      const [half, third] = [narrow.load(at, { lanes, aligned: true }), wide.load(at, { lanes })];
      narrow.store(at, third.mul(3), { aligned: true });
      wide.store(at, half);
    };
    const [narrowed, widened] = await run(target, body, [halves, thirds], 2 ** 14 / lanes);
    expectRows("widen", widened, [halves], ([bits]) => widenF16(bits));
    const rounded = ([third]) => widenF16(narrowF16(Math.fround(third * 3)));
    expectRows("narrow", Float32Array.from(narrowed, widenF16), [thirds], rounded);
  });
}

export function testNarrowArrays(target) {
  test.each([
    ["i8", Int8Array],
    ["bf16", Uint16Array],
  ])("%s elements move alone and in vectors, and their neighbours stay", async (element, Elements) => {
    const random = randomFrom(3);
    const fresh = () => Elements.from({ length: 192 }, () => random() * 0x7f00);
    const [source, before] = [fresh(), fresh()];
    // [lanes, from, to, step, aligned], for each of four invocations.
    const moves = [
      [1, 3, 1, 1, false],
      [2, 6, 10, 2, true],
      [2, 1, 21, 3, false],
      [4, 8, 40, 4, true],
      [4, 5, 60, 5, false],
    ];
    const body = (k) => {
      const [from, to, shared] = [
        k.input("from", element),
        k.output("to", element),
        k.shared("shared", element, 8),
      ];
      const id = k.localId.x;
      for (const [lanes, start, end, step, aligned] of moves) {
        to.store(id.mul(step).add(end), from.load(id.mul(step).add(start), { lanes, aligned }), { aligned });
      }
      k.if(id.lt(2), () => shared.store(id.mul(4), from.load(0, { lanes: 4 }), { aligned: true }));
      k.barrier();
      shared.store(id.add(1), from.load(id));
      k.barrier();
      to.store(id.add(101), shared.load(k.u32(4).sub(id)));
    };
    const expected = before.slice();
    for (const id of [0, 1, 2, 3]) {
      for (const [lanes, start, end, step] of moves) {
        expected.set(source.subarray(start + id * step, start + id * step + lanes), end + id * step);
      }
      expected[101 + id] = source[3 - id];
    }
    expect((await run(target, body, [source, before], 1))[1]).toEqual(expected);
  });
}

function testFastMath(target, lanes) {
  test("fast math is close to strict math", async () => {
    const xs = [Float32Array.from({ length: 64 }, (_, at) => (at + 1) / 32)];
    const formulas = { mixed: (x) => x.exp().add(x.erf()).div(x.sqrt()) };
    const fast = await evaluate(target, "f32", formulas, xs, { lanes, math: "fast", subnormals: "device" });
    const strict = await evaluate(reference, "f32", formulas, xs);
    const errors = strict.mixed.map((exact, at) => Math.abs(fast.mixed[at] / exact - 1));
    expect(Math.max(...errors)).toBeLessThan(1e-5);
  });
}

export function testLowering(target, lanes = 1) {
  testType(target, "f32", lanes);
  if (target.arithmetic.f64) testType(target, "f64", lanes);
  testFastMath(target, lanes);
  testHalves(target, lanes);
  testNarrowArrays(target);
}
