import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { file, read, refusal } from "./fixtures.js";

test.each([
  ["a.csv", "id,x,y\nP1,1.5,2\nP2,3,4\n"],
  ["a.TSV", "1,5\n2,5\n"],
  ["a.dat", Buffer.from("\ufeff1 2\r\n3 4\r\n", "utf16le")],
  ["a.txt", "# name: e\n# type: diagonal matrix\n# rows: 2\n# columns: 2\n1\n2\n"],
])("%s reads the same when gzipped", async (name, text) => {
  const { notices, ...plain } = await read(file(name, text));
  const inflated = await read(file(`${name}.gz`, gzipSync(text)));
  expect(inflated).toEqual({ ...plain, notices: notices.map((line) => line.replace(name, `${name}.gz`)) });
});

test("joined gzip members are one text", async () => {
  const path = file("a.csv.gz", Buffer.concat([gzipSync("1,2\n3,"), gzipSync("4\n")]));
  expect(await read(path)).toMatchObject({ shape: [2, 2], data: [1, 2, 3, 4] });
});

/** 16 GiB once inflated, so a reader that went on past a limit would not end. */
const endless = (text) => Buffer.concat(Array(2 ** 14).fill(gzipSync(text.repeat(2 ** 20 / text.length))));

test("the limits hold for the inflated text, and stop the read", async () => {
  expect(await refusal(file("a.csv.gz", endless("1,2\n")), { maxBytes: 800 })).toMatch(
    /line 51: .*limit of 800/,
  );
  expect(await refusal(file("a.csv.gz", endless("1")))).toMatch(/line 1: the line is longer than the limit/);
});

test.each([
  [gzipSync(""), /^the file is empty/],
  ["1,2\n3,4\n", /gzip data is damaged/],
  [gzipSync("1,2\n3,4\n").fill(0, 20, 22), /gzip data is damaged/],
])("refusal %#", async (contents, message) => {
  expect(await refusal(file("a.csv.gz", contents))).toMatch(message);
});
