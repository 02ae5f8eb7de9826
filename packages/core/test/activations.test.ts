// The accuracy of the functions, on the processor. elementwise.test.ts shows that the others have its bits.

import { expect, test } from "vitest";
import { cos, erf, erfc, exp, gelu, log, sigmoid, silu, sin, tanh, type Tensor } from "../src/index.js";
import { compiled } from "./backends.js";
import { FLOATS, generator, stored, ulp, upload, valuesOf } from "./element-values.js";

const runtime = await compiled.open();

/** Good to about 1e-13: a series of positive terms near zero, and Laplace's continued fraction beyond. */
function hostErfc(x: number): number {
  if (x < 0) return 2 - hostErfc(-x);
  const density = Math.exp(-x * x) / Math.sqrt(Math.PI);
  let value = x;
  if (x >= 2) {
    for (let n = 80; n > 0; n--) value = x + n / 2 / value;
    return density / value;
  }
  for (let n = 1, term = x; n < 40; n++) value += term *= (2 * x * x) / (2 * n + 1);
  return 1 - 2 * density * value;
}

const logistic = (x: number) => 1 / (1 + Math.exp(-x));
const hostSilu = (x: number) => x * logistic(x);
const hostGelu = (x: number) => (x / 2) * hostErfc(-x / Math.SQRT2);
const hostGeluTanh = (x: number) => x * logistic(2 * Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3));
const geluTanh = (x: Tensor<"f32">) => gelu(x, { approximate: "tanh" });

type Case = [
  name: string,
  from: number,
  to: number,
  bound: number,
  operation: (x: Tensor<"f32">) => Tensor,
  host: (x: number) => number,
];

async function worstError([, from, to, , operation, host]: Case, samples: number): Promise<number> {
  const random = generator(3);
  const values = Float32Array.from({ length: samples }, () => from + (to - from) * random());
  const got = await operation(runtime.tensor(values)).read();
  return values.reduce((worst, x, at) => {
    const expected = host(x);
    return Math.max(worst, Math.abs((got[at] ?? NaN) - expected) / ulp("f32", expected));
  }, 0);
}

test.for<Case>([
  ["sigmoid", -110, 20, 2.2, sigmoid, logistic],
  ["silu", -87, 20, 3, silu, hostSilu],
  ["silu", -110, -87, 53, silu, hostSilu],
  ["gelu", -12.9, 8, 5.2, gelu, hostGelu],
  ["gelu", -15, -12.9, 9.9, gelu, hostGelu],
  ["gelu by tanh", -1, 8, 3, geluTanh, hostGeluTanh],
  ["gelu by tanh", -9.9, -1, 193, geluTanh, hostGeluTanh],
])("%s from %d to %d is within the %d ulp of docs/operations.md", async (row) => {
  expect(await worstError(row, 2 ** 20)).toBeLessThan(row[3]);
});

// @samebit/lowering measures these closely. Here each name is shown to reach its function.
test.for<Case>([
  ["exp", -100, 88, 2, exp, Math.exp],
  ["log", 0, 100, 2, log, Math.log],
  ["tanh", -10, 10, 3, tanh, Math.tanh],
  ["erf", -5, 5, 3, erf, (x) => 1 - hostErfc(x)],
  ["erfc", -5, 10, 5, erfc, hostErfc],
  ["sin", -100, 100, 2, sin, Math.sin],
  ["cos", -100, 100, 2, cos, Math.cos],
])("%s from %d to %d is within %d ulp", async (row) => {
  expect(await worstError(row, 2 ** 12)).toBeLessThan(row[3]);
});

/** From the Taylor series, summed in 900 decimal digits. */
const GELU_F64 = [
  [-37.1, -5.2114813950124085e-300],
  [-25.3, -4.0407012795127655e-140],
  [-9.7, -1.4622683737458985e-21],
  [-3.3, -0.0015952996698664658],
  [-0.7, -0.1693745565561511],
  [0.001, 0.000500398942213911],
  [1.9, 1.8454385363495964],
] as const;

test.for(GELU_F64)("gelu(%d) is accurate in f64", async ([x, expected]) => {
  const [got = NaN] = await valuesOf(gelu(upload(runtime, "f64", [x])));
  expect(Math.abs(got - expected) / ulp("f64", expected)).toBeLessThan(7);
});

test.for(FLOATS)("activations reach their limits in %s", async (dtype) => {
  const x = upload(runtime, dtype, [-Infinity, -60000, -0, 0, 60000, Infinity, NaN]);
  expect(await valuesOf(sigmoid(x))).toEqual([0, 0, 0.5, 0.5, 1, 1, NaN]);
  for (const result of [silu(x), gelu(x), gelu(x, { approximate: "tanh" })])
    expect(await valuesOf(result)).toEqual([-0, -0, -0, 0, stored(dtype, 60000), Infinity, NaN]);
});
