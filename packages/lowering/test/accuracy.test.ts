import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import * as precise from "../scripts/precise.js";
import { columnsFor, floatArrays, functionNames, inDomain } from "../scripts/samples.js";
import { applying, edges, evaluate, expectRows, FIRST_FUNCTIONS, FORMATS, operandColumns } from "./cases.js";
import { reference } from "./suite.js";

const page = readFileSync(new URL("../../../docs/numerics.md", import.meta.url), "utf8");

/** The worst error that the manual states. */
function statedError(name, type) {
  const cells = page.split("\n").find((line) => line.startsWith(`| \`${name}\` `));
  return Number(cells.split("|")[type === "f32" ? 2 : 3]);
}

async function compute(name, type, ...columns) {
  const { length } = columns[0];
  const padded = columns.map((column) =>
    floatArrays[type].from({ length: Math.ceil(length / 64) * 64 }, (_, at) => column[at] ?? 0),
  );
  return (await evaluate(reference, type, applying([name]), padded))[name].subarray(0, length);
}

const rowsOf = (columns) => Array.from(columns[0], (_, at) => columns.map((column) => column[at]));
const columnsOf = (rows) => rows[0].map((_, at) => rows.map((row) => row[at]));
const pairsOf = (values) => values.flatMap((a) => values.map((b) => [a, b]));
const isBinary = (name) => name === "pow" || name === "atan2";

const errorOf = (name, type, row, y) =>
  precise.ulpError(y, precise[name](...[row].flat().map(precise.fromNumber)), type);

test("the series agree with the host's functions, and with tables of erf", () => {
  for (const name of functionNames.filter((one) => one in Math)) {
    for (const row of rowsOf(columnsFor(name, "f64", 50)).filter((one) => inDomain(name, ...one)))
      expect(errorOf(name, "f64", row, Math[name](...row))).toBeLessThan(2.5);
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
    const hard = [...edges(type), ...HARD_ANGLES[type]];
    const chosen = isBinary(name) ? pairsOf(hard).filter((_, at) => at % 7 === 0) : hard.map((x) => [x]);
    const rows = [...chosen, ...rowsOf(columnsFor(name, type, 500))].filter((row) => inDomain(name, ...row));
    const ys = await compute(name, type, ...columnsOf(rows));
    const worst = Math.max(...rows.map((row, at) => errorOf(name, type, row, ys[at])));
    expect(worst).toBeLessThanOrEqual(statedError(name, type));
  });

  test("zeros, infinities and NaN give what IEEE 754 recommends", async () => {
    const xs = [0, -0, Infinity, -Infinity, NaN, -NaN];
    const tabled = { erf: [0, -0, 1, -1, NaN, NaN], erfc: [1, 1, 0, 2, NaN, NaN] };
    for (const name of functionNames.filter((one) => !isBinary(one))) {
      expectRows(name, await compute(name, type, xs), [xs], ([x], at) => tabled[name]?.[at] ?? Math[name](x));
    }
    expect([...(await compute("log", type, [1, -1, -1e-40]))]).toEqual([0, NaN, NaN]);
    expect([...(await compute("log1p", type, [-1, -1.5, -1e30]))]).toEqual([-Infinity, NaN, NaN]);
  });

  test("pow is exact wherever the type holds the result", async () => {
    const { ulp, bias } = FORMATS[type];
    const cases = [];
    // (root · 2^shift)^(2^k) to the power n / 2^k, in whole numbers.
    for (let root = 3n; root < 300n; root += 2n) {
      for (let n = 1n; root ** n < 2 / ulp; n++) {
        for (const k of [1n, 2n, 4n].filter((one) => root ** one < 2 / ulp)) {
          const most = Math.floor((bias + Math.log2(ulp)) / Math.max(Number(n), Number(k)));
          for (const shift of [0, most, -most]) {
            const power = (exponent) => Number(root ** exponent) * 2 ** (shift * Number(exponent));
            cases.push([power(k), Number(n) / Number(k), power(n)]);
          }
        }
      }
    }
    for (let n = 1 - bias + Math.log2(ulp); n <= bias; n++) {
      const value = Number(n < 0 ? `${5n ** BigInt(-n)}e${n}` : 1n << BigInt(n));
      cases.push([2, n, value], [0.25, -n / 2, value], [-2, n, n % 2 === 0 ? value : -value]);
    }
    for (const x of columnsFor("log", type, 500)[0]) cases.push([x, 1, x], [-x, 1, -x]);
    const [xs, ys, expected] = columnsOf(cases);
    expectRows("pow", await compute("pow", type, xs, ys), [xs, ys], (_, at) => expected[at]);
  });
});

// Users keep digests of results, so a change here breaks the stored format, however accurate it is.
test("the functions' bits are those of the first release", async () => {
  const hash = createHash("sha256");
  for (const type of ["f32", "f64"]) {
    const ramp = Array.from({ length: 4096 }, (_, at) => (at - 2048) / 73);
    const xs = [...ramp, ...operandColumns(type, 4096)[0]];
    for (const name of FIRST_FUNCTIONS) {
      hash.update((await compute(name, type, xs)).filter((y) => !Number.isNaN(y)));
    }
  }
  expect(hash.digest("hex")).toBe("8280929e47dba6eb879f53bb6e1f3d70cad8bb8e560b005e2054d56ed2efeda7");
});
