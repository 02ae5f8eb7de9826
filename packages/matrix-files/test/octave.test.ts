import { expect, test } from "vitest";
import { file, read, refusal } from "./fixtures.js";

const saved = (text) => file("a.txt", `# Created by Octave 10.3.0\n# name: x\n# type: ${text}\n\n\n`);
const sizes = (rows, columns) => `\n# rows: ${rows}\n# columns: ${columns}\n`;

test.each([
  ["scalar\n2.5", [1, 1], [2.5]],
  ["bool\n1", [1, 1], [1]],
  [`matrix${sizes(2, 2)} 0 1\n 1.5 2.25`, [2, 2], [0, 1, 1.5, 2.25]],
  [`global matrix${sizes(1, 3)} NA -Inf NaN`, [1, 3], [NaN, -Infinity, NaN]],
  [`matrix${sizes(2, 0)}`, [2, 0], []],
  [`bool matrix${sizes(1, 2)} 0 1`, [1, 2], [0, 1]],
  [`diagonal matrix${sizes(2, 3)}7\n8`, [2, 3], [7, 0, 0, 0, 8, 0]],
  [`float diagonal matrix${sizes(2, 2)}1\n1`, [2, 2], [1, 0, 0, 1]],
  ["permutation matrix\n# size: 3\n# orient: c\n2\n3\n1", [3, 3], [0, 0, 1, 1, 0, 0, 0, 1, 0]],
  ["permutation matrix\n# size: 3\n# orient: r\n2\n3\n1", [3, 3], [0, 1, 0, 0, 0, 1, 1, 0, 0]],
  [`sparse matrix\n# nnz: 2${sizes(2, 3)}2 1 8\n1 3 7`, [2, 3], [0, 0, 7, 8, 0, 0]],
  [`sparse bool matrix\n# nnz: 0${sizes(1, 2)}`, [1, 2], [0, 0]],
  ["int32 matrix\n# ndims: 2\n 2 3\n 1\n 4\n 2\n 5\n 3\n 6", [2, 3], [1, 2, 3, 4, 5, 6]],
  ["matrix\n# ndims: 3\n 2 2 2\n 1\n 2\n 3\n 4\n 5\n 6\n 7\n 8", [2, 2, 2], [1, 5, 3, 7, 2, 6, 4, 8]],
  [`lazy_index\n# name: index_value\n# type: matrix${sizes(1, 2)} 1 3`, [1, 2], [1, 3]],
])("reads %j", async (text, shape, data) => {
  expect(await read(saved(text))).toEqual({ dtype: "f64", shape, data, notices: [] });
});

test.each([
  ["double_range\n# base, limit, increment\n1 4 1", /^line 3: Octave's type "double_range"/],
  ["range\n# base, limit, increment\n1 4 1", /"range"/],
  [`complex matrix${sizes(1, 1)} (0,1)`, /"complex matrix"/],
  ["string\n# elements: 1\n# length: 4\n12 3", /"string"/],
  [`cell${sizes(1, 1)}# name: <cell-element>\n# type: scalar\n1`, /"cell"/],
  ["scalar struct\n# ndims: 2\n 1 1\n# length: 1\n# name: a\n# type: scalar\n1", /"scalar struct"/],
  ["scalar\n1\n\n\n# name: y\n# type: scalar\n2", /^line 7: .*several variables.*"x" and "y"/],
  ["uint64 scalar\n18446744073709551615", /does not fit f64/],
  [`matrix${sizes(2, 2)} 1 2`, /truncated/],
  [`matrix${sizes(1, 2)} 1 2\n 3 4`, /^line 7: .*more numbers/],
  [`matrix${sizes(1, 2)} 1 2x`, /^line 6, column 2: "2x" is not a number/],
  [`sparse matrix\n# nnz: 1${sizes(2, 2)}3 1 8`, /^line 7, column 1: the index "3"/],
  [`diagonal matrix${sizes(100000, 100000)}1`, /the limit/],
])("refuses %j", async (text, message) => {
  expect(await refusal(saved(text))).toMatch(message);
});

test("a variable that was appended to a table is refused", async () => {
  expect(await refusal(file("a.txt", "1\n# name: x\n# type: scalar\n2\n"))).toMatch(/^line 2: .*Octave/);
});

test("a table's own comments may give a name and a type", async () => {
  expect((await read(file("a.csv", "# name: run 7\n# type: calibration\n1,2\n"))).data).toEqual([1, 2]);
});
