import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import * as precise from "../scripts/precise.js";
import { floatArrays, functionNames, samplesFor } from "../scripts/samples.js";
import { applying, edges, evaluate, expectRows, operandColumns } from "./cases.js";
import { reference } from "./suite.js";

const page = readFileSync(new URL("../../../docs/numerics.md", import.meta.url), "utf8");

/** The worst error that the manual states. */
function statedError(name, type) {
  const cells = page.split("\n").find((line) => line.startsWith(`| \`${name}\` `));
  return Number(cells.split("|")[type === "f32" ? 2 : 3]);
}

async function compute(name, type, arguments_) {
  const xs = new floatArrays[type](Math.ceil(arguments_.length / 64) * 64);
  xs.set(arguments_);
  return (await evaluate(reference, type, applying([name]), [xs]))[name].subarray(0, arguments_.length);
}

const errorOf = (name, type, x, y) => precise.ulpError(y, precise[name](precise.fromNumber(x)), type);

test("the series agree with the host's functions, and with tables of erf", () => {
  for (const name of ["exp", "log", "tanh", "sin", "cos"]) {
    for (const x of samplesFor(name, "f64", 50))
      expect(errorOf(name, "f64", x, Math[name](x))).toBeLessThan(2.5);
  }
  expect(errorOf("erf", "f64", 0.5, 0.5204998778130465)).toBeLessThan(1);
  expect(errorOf("erfc", "f64", 2, 0.004677734981047266)).toBeLessThan(1);
  expect(errorOf("erfc", "f64", 10, 2.088487583762545e-45)).toBeLessThan(1);
  expect(errorOf("exp", "f32", 0, 1 + 3 * 2 ** -23)).toBe(3);
});

/** The floats nearest of all to a multiple of π/2, and those at the edges of the reductions. */
const HARD_ANGLES = {
  f32: [16367173 * 2 ** 72, 252.89820861816406, 2 ** 20, 2 ** 20 - 2 ** -4],
  f64: [6381956970095103 * 2 ** 797, 45.553093477052, 2 ** 40, 2 ** 40 - 2 ** -13],
};

describe.each(["f32", "f64"])("%s", (type) => {
  test.each(functionNames)("%s is within its stated error", async (name) => {
    const inDomain = (x) => Number.isFinite(x) && (name !== "log" || x > 0);
    const xs = [...edges(type).filter(inDomain), ...HARD_ANGLES[type], ...samplesFor(name, type, 500)];
    const ys = await compute(name, type, xs);
    const worst = Math.max(...xs.map((x, at) => errorOf(name, type, x, ys[at])));
    expect(worst).toBeLessThanOrEqual(statedError(name, type));
  });

  test("zeros, infinities and NaN give what IEEE 754 recommends", async () => {
    const xs = [0, -0, Infinity, -Infinity, NaN, -NaN];
    const tabled = { erf: [0, -0, 1, -1, NaN, NaN], erfc: [1, 1, 0, 2, NaN, NaN] };
    for (const name of functionNames) {
      expectRows(name, await compute(name, type, xs), [xs], ([x], at) => tabled[name]?.[at] ?? Math[name](x));
    }
    expect([...(await compute("log", type, [1, -1, -1e-40]))]).toEqual([0, NaN, NaN]);
  });
});

// Users keep digests of results, so a change here breaks the stored format, however accurate it is.
test("the functions' bits are those of the first release", async () => {
  const hash = createHash("sha256");
  for (const type of ["f32", "f64"]) {
    const ramp = Array.from({ length: 4096 }, (_, at) => (at - 2048) / 73);
    const xs = [...ramp, ...operandColumns(type, 4096)[0]];
    for (const name of functionNames) {
      hash.update((await compute(name, type, xs)).filter((y) => !Number.isNaN(y)));
    }
  }
  expect(hash.digest("hex")).toBe("8280929e47dba6eb879f53bb6e1f3d70cad8bb8e560b005e2054d56ed2efeda7");
});
