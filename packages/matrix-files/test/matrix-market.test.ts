import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { file, read, refusal } from "./fixtures.js";

const mtx = (text) => file("a.mtx", `%%MatrixMarket matrix ${text}`);

test.each([
  ["array real general\n2 3\n1\n2\n3\n4\n5\n6\n", [1, 3, 5, 2, 4, 6]],
  ["array integer symmetric\n2 2\n1\n2\n3\n", [1, 2, 2, 3]],
  ["array real skew-symmetric\n3 3\n1\n0\n3\n", [0, -1, 0, 1, 0, -3, 0, 3, 0]],
  ["coordinate real general\r\n% note\r\n\r\n1 3 2\r\n1 3 -0\r\n1 1 nan\r\n", [NaN, 0, -0]],
  ["coordinate pattern symmetric\n2 2 2\n1 2\n2 2\n", [0, 1, 1, 1]],
  ["coordinate real general\n0 5 0\n", []],
])("reads %j", async (text, data) => {
  expect(await read(mtx(text))).toMatchObject({ dtype: "f64", data, notices: [] });
});

test("a banner may start with one percent sign", async () => {
  const path = file("a.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n");
  expect((await read(path)).data).toEqual([0, 1, 1, 0]);
});

test("repeated coordinates are summed, with a notice", async () => {
  expect(await read(mtx("coordinate real symmetric\n2 2 2\n2 1 1\n2 1 2\n"), { dtype: "i8" })).toMatchObject({
    dtype: "i8",
    data: [0, 3, 3, 0],
    notices: [expect.stringMatching(/summed .* 1 repeated/)],
  });
});

test.each([
  ["array complex general\n1 1\n1 2\n", /^line 1, column 4: the field "complex"/],
  ["array real symmetric\n2 3\n", /^line 2: .*must be square/],
  ["array real general\n20000 20000\n1\n", /^line 2: .*too short for 400000000 entries/],
  ["coordinate real general\n100000 100000 1\n1 1 1\n", /80000000000 bytes; the limit/],
  ["coordinate real general\n2 2 1\n0 1 1\n", /^line 3, column 1: the row "0"/],
  ["coordinate real general\n2 2 1\n1 3 1\n", /^line 3, column 2: the column "3"/],
  ["coordinate real general\n2 2 2\n1 1 1\n", /1 of its 2 entries/],
  ["coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", /one triangle/],
  ["coordinate real skew-symmetric\n2 2 1\n1 1 1\n", /diagonal/],
  ["array integer general\n1 1\n1.5\n", /^line 3, column 1: .*not an integer/],
  ["array integer general\n1 1\n9007199254740993\n", /does not fit f64/],
])("refuses %j", async (text, message) => {
  expect(await refusal(mtx(text))).toMatch(message);
});

test("gzip is read, and refused when it is cut short", async () => {
  const packed = gzipSync("%%MatrixMarket matrix array real general\n1 2\n1\n2\n");
  expect((await read(file("A.MTX.GZ", packed))).data).toEqual([1, 2]);
  expect(await refusal(file("a.mtx.gz", packed.subarray(0, -4)))).toMatch(
    /gzip data is damaged or truncated/,
  );
});
