// Headers, row labels and chosen columns.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatMatrix, writeMatrix } from "../src/index.js";
import { file, folder, npy, read, refusal } from "./fixtures.js";

const table = (text) => file("a.csv", text);
const notice = (pattern) => expect.arrayContaining([expect.stringMatching(pattern)]);
const square = { shape: [2, 2], data: [1.5, 2, 4, 5] };

describe.each([",", ";", "\t", "|", " "])("with %j between cells", (delimiter) => {
  const saved = (text) => table(text.replaceAll(",", delimiter));

  test.each([
    ["pandas' index", ",a,b\n0,1.5,2.0\n1,4.0,5.0\n", ["a", "b"]],
    ["pandas' index and column numbers", ",0,1\n0,1.5,2.0\n1,4.0,5.0\n", ["0", "1"]],
    ["pandas' labels and column numbers", ",0,1\nr,1.5,2.0\ns,4.0,5.0\n", ["0", "1"]],
    ["pandas' filtered index", ",0,1\n7,1.5,2.0\n3,4.0,5.0\n", ["0", "1"]],
    ["pandas' repeated index", ",0,1\n0,1.5,2.0\n0,4.0,5.0\n", ["0", "1"]],
    ["pandas' index of fractions", ",a,b\n0.1,1.5,2.0\n0.2,4.0,5.0\n", ["a", "b"]],
    ["pandas' index under any numbers", ",9,3\n0,1.5,2.0\n1,4.0,5.0\n", ["9", "3"]],
    ["pandas' dates", "day,a,b\n2024-01-01,1.5,2\n2024-01-02,4,5\n", ["a", "b"]],
    ["R's write.csv", '"","a","b"\n"1",1.5,2\n"2",4,5\n', ["a", "b"]],
    ["R's write.table", '"a","b"\n"7",1.5,2\n"3",4,5\n', ["a", "b"]],
    ["R's write.table of years", '"2020","2021"\n"1",1.5,2\n"2",4,5\n', ["2020", "2021"]],
    ["R's write.table without quotes", "a,b\n1,1.5,2\n2,4,5\n", ["a", "b"]],
    ["R's default names", "V1,V2\n9,1.5,2\n2,4,5\n", ["V1", "V2"]],
    ["R's row names alone", '"1",1.5,2\n"2",4,5\n', undefined],
    ["labels", "id,a,b\nP01,1.5,2\nP02,4,5\n", ["a", "b"]],
    ["labels and a title", "Trial\n\nid,a,b\nP01,1.5,2\nP02,4,5\n", ["a", "b"]],
    ["labels and years", "land,2020,2021\nChad,1.5,2.0\nPeru,4.0,5.0\n", ["2020", "2021"]],
    ["labels alone", "P01,1.5,2\nP02,4,5\n", undefined],
  ])("%s", async (_, text, names) => {
    const matrix = await read(saved(text));
    expect(matrix).toMatchObject({ ...square, notices: notice(/skipped column 1 as row labels/) });
    expect(matrix.columnNames).toEqual(names);
  });

  test.each([
    ["0,1\n1.5,2.0\n4.0,5.0\n", ["0", "1"]],
    ["0,1\n1.5,2\n4.0,5\n", ["0", "1"]],
    ["2020,2021\n1.50,2.00\n4.00,5.00\n", ["2020", "2021"]],
    ['"3","1"\n1.5,2\n4,5\n', ["3", "1"]],
  ])("a first row written unlike the data is the header: %j", async (text, columnNames) => {
    expect(await read(saved(text))).toMatchObject({
      ...square,
      columnNames,
      notices: notice(/header on line 1/),
    });
  });
});

test.each([
  "0,1\n1.5,2.25\n4.5,5.5\n",
  "0\n1.5\n2.0\n",
  "400,500\n1.0,2.5\n3.5,4.0\n",
  "land,2020,2021\nChad,1,2\nPeru,4,5\n",
])("either reading of %j takes an option", async (text) => {
  expect(await refusal(table(text))).toMatch(/^line 1: .*give header: true or header: false$/);
  const rows = text.split("\n").length - 1;
  expect((await read(table(text), { header: true })).shape[0]).toBe(rows - 1);
  expect((await read(table(text), { header: false })).shape[0]).toBe(rows);
});

test.each(["0,1\n7,8\n4,5\n", "0,1\n1.5,2\n4,5\n", "2020,2021\n1.5,2.5\n4.5,5.5\n"])(
  "a first row written like the data is data, with a notice: %j",
  async (text) => {
    expect(await read(table(text))).toMatchObject({ shape: [3, 2], notices: notice(/give header: true/) });
    expect(await read(table(text), { header: false })).toMatchObject({ shape: [3, 2], notices: [] });
  },
);

test("the last row of a long table still shows what the first is", async () => {
  expect((await read(table(`0,1\n${"0.5,0.25\n".repeat(500)}2,0.5\n`))).shape).toEqual([502, 2]);
  const { shape, data } = await read(table(`0,1\n${"0.5,0.25\n".repeat(9000)}2.0,0.5\n`));
  expect([shape, data[0], data.at(-2)]).toEqual([[9001, 2], 0.5, 2]);
});

test.each([
  ["1st,2nd\n1.5,2\n4,5\n", { header: true }, ["1st", "2nd"]],
  ["Title\n\n9,3\n1.5,2\n4,5\n", { header: true }, ["9", "3"]],
  ["# a,b\n1.5,2\n4,5\n", { header: true }, ["a", "b"]],
  ["# b a\n2 1.5\n5 4\n", { columns: ["a", "b"] }, ["a", "b"]],
  [",9,3\n0.5,1.5,2\n0.7,4,5\n", { header: true }, ["9", "3"]],
  ["9 3\n1 1.5 2\n2 4 5\n", { header: true }, ["9", "3"]],
  ["id,a,b\n17,1.5,2\nP02,4,5\n", { index: true }, ["a", "b"]],
  ["a b\n0.5 1.5 2\n0.7 4 5\n", { index: true }, ["a", "b"]],
  [",0,1,\n0,1.5,2,\n1,4,5,\n", {}, ["0", "1"]],
  ["P01,1.5,2\nTotal,4,5\n", { index: true }, undefined],
  ["7,1.5,2\n8,4,5\n", { index: true }, undefined],
  [",b\n1.5,2\n4,5\n", { index: false }, ["", "b"]],
  ["My results\n1.5 2 0\n4 5 0\n", { header: false, columns: [0, 1] }, undefined],
  ["b,kind,a,note\n2,red,1.5,\n5,dark blue,4,n/a\n", { columns: ["a", "b"] }, ["a", "b"]],
  ["a,b,note\n1.5,2,\n4,5,\n", { columns: ["a", 1] }, ["a", "b"]],
  ["id,a,b\nP01,1.5,2\nP02,4,5\n", { columns: [1, 2] }, ["a", "b"]],
  ["1.5,red,2\n4,blue,5\n", { columns: [0, 2] }, undefined],
  ["0,1,2\n1.5,red,2\n4,blue,5\n", { columns: ["0", "2"] }, ["0", "2"]],
])("%j with %j", async (text, options, names) => {
  const matrix = await read(table(text), options);
  expect(matrix).toMatchObject(square);
  expect(matrix.columnNames).toEqual(names);
});

test.each(["Results\n1 2\n3 4\n", "data\n1 2\n3 4\n", "x\n1,2\n3,4\n", '"A, B"\n1,2\n3,4\n'])(
  "a title one cell short keeps the first column: %j",
  async (text) => {
    expect((await read(table(text))).data).toEqual([1, 2, 3, 4]);
  },
);

test("a title in the last column is not a header beside an index", async () => {
  expect(await read(table(",Title\na,b\n1.5,2\n4,5\n"))).toMatchObject({
    ...square,
    columnNames: ["a", "b"],
  });
});

test("long rows have the same layouts", async () => {
  const width = 40_000;
  const numbers = Array.from({ length: width }, (_, column) => column).join(",");
  const row = Array(width).fill("1.0").join(",");
  for (const [text, options] of [
    [`${row}\n${row}\n`, {}],
    [`${numbers}\n${row}\n${row}\n`, {}],
    [`,${numbers}\n0,${row}\n1,${row}\n`, {}],
    [`a,${row}\nb,${row}\n`, {}],
    [`${row}\n${row}\n${row}\n`, { header: true }],
  ]) {
    expect((await read(table(text), options)).shape).toEqual([2, width]);
  }
});

test("a header may have a second line", async () => {
  for (const text of ["a,b\nm,kg\n1.5,2\n4,5\n", ",a,b\n,m,kg\n0,1.5,2\n1,4,5\n"]) {
    expect(await read(table(text))).toMatchObject({ ...square, columnNames: ["a", "b"] });
  }
});

test("what the options state gets no notice", async () => {
  expect((await read(table("id,a\n1,2\n"), { header: true, index: true })).notices).toEqual([]);
});

test.each([
  ["a,b\n1,2\n3,n/a\n", {}, /^line 3, column 2: "n\/a" is not a number; write nan for a missing value$/],
  ["a,b\nn/a,2\n3,4\n", {}, /^line 2, column 1: .*write nan/],
  ["n/a,2\nn/a,4\n", {}, /^line 1, column 1: .*write nan/],
  ["a,kind\n1,red\n2,blue\n", {}, /^line 2, column 2: "red" is not a number; .*the columns option$/],
  ["a,b\n1,true\n2,false\n", {}, /^line 2, column 2: .*write 1 or 0/],
  ["a,b\n1,2x\n3,4\n", {}, /^line 2, column 2: "2x" is not a number; correct it/],
  ["a,b\nx,2\n3,4\n5,6\n", {}, /^line 2, column 1: "x" is not a number; correct it/],
  ["a,b\nx,2\n", {}, /^line 2, column 1: .*give index: true$/],
  ["1O,2\n2O,4\n", {}, /^line 1, column 1: "1O"/],
  ["O.5\n2\n", {}, /^line 1, column 1: "O.5"/],
  ["id,2020,2021\n1,2,3\n4,5,6\n", {}, /^line 1, column 1: .*give header: true if/],
  [",2,3\n4,5,6\n", {}, /^line 1, column 1: the cell is empty/],
  ["0,1\n3,4,5\n6,7,8\n", {}, /^line 2, column 3: the row has 3 cells/],
  ["a,b,c\nx,2\n4,5,6\n", {}, /^line 2, column 1: .*not a full row/],
  ["id,a,b\nP01,,\nP02,1,2\nP03,3,4\n", {}, /^line 2, column 2: .*not a full row/],
  ["id,a,b\nP01,x,y\nP02,1,2\nP03,3,4\n", {}, /^line 2, column 2: .*not a full row/],
  ["P01,1\nP02,1,2\nP03,3,4\n", {}, /^line 1, column 3: .*not a full row/],
  [",a,a\n,0,1\n0,1,2\n", {}, /^line 2, column 1: .*may continue the header/],
  ["9 3\n5 1 2\n7 4 5\n", {}, /^line 2, column 3: .*give header: true and index: true$/],
  ["mass\n1,5\n2,25\n", { header: true }, /^line 1: .*give the decimal option/],
  ["id,a\nP01,1\nP02,2\nTotal,3\n", {}, /^line 4: the row "Total" may sum the others/],
  ["a,b\n-,kg\n1,2\n", {}, /^line 2, column 1: .*if it holds units$/],
  ["1,2\nSource: me\n", {}, /^line 2, column 2: .*"Source: me" starts a note/],
  ["a,b\n7,5,2\n", {}, /^line 1: this line has no name for column 1/],
  [",Title\n1.5,2\n4,5\n", {}, /^line 1: this line has no name for column 1/],
  ["id,a\nP01,1\nP02,2x\n", {}, /^line 3, column 2: "2x"/],
  ["Run 1 5 6\nRun 2 7 8\n", {}, /^line 1, column 1: "Run"/],
  ["EUR 1,5\nEUR 2,5\n", {}, /may part cells or mark decimals/],
  ["My results\n1 5 6\n2 7 8\n", {}, /^line 1: .*index: true.*header: false/],
  ["a b\n7 5 6\n3 7 8\n", {}, /^line 1: .*index: true.*header: false/],
  [",,a,b\n0,0,1,2\n0,1,3,4\n", {}, /^line 1, column 2: several columns have no name/],
  ["a,b\n1,2\n", { header: false }, /^line 1, column 1: "a" is not a number/],
  ["a,b\nx,y\n1,2\n", { header: true }, /^line 2, column 1: .*not a full row/],
  ["x y (m)\n1.5 2\n3 4\n", { header: true }, /^line 1: this line does not name the 2 columns/],
  ["1,2\n", { header: true }, /no numbers below the header/],
  ["id,a\nP01,1\nP02,2\n", { index: false }, /^line 2, column 1: "P01"/],
  ["a\n1\n", { index: true }, /only column/],
  ["a,b\n1,2\n", { columns: ["c"] }, /no column is named "c"; the names are "a", "b"$/],
  ["a,a\n1,2\n", { columns: ["a"] }, /several columns are named "a"/],
  ["1,2\n3,4\n", { columns: ["a"], header: false }, /no header/],
  ["a,b\n1,2\n", { columns: [2] }, /no position 2/],
  [",a\n0,2\n", { columns: [0] }, /position 0 holds the row labels/],
  ["a,b,c\n1,2,3\n4,5\n", { columns: [0] }, /^line 3, column 3: the row has 2 cells/],
  ["name,7,total\nx,1,2\ny,3,4\n", { columns: [1] }, /^line 1: .*header: true or header: false/],
  ["1\n", { columns: [] }, /columns option/],
  ["1\n", { columns: [-1] }, /columns option/],
  ["1\n", { header: "yes" }, /header option must be true or false/],
])("refuses %j with %j", async (text, options, message) => {
  expect(await refusal(table(text), options)).toMatch(message);
});

test("remedies are spelled as the caller says", async () => {
  const remedies = { header: "-H", noHeader: "-N", index: "-I", columns: "-C", decimal: "-D" };
  expect(await refusal(table("0,1\n1.5,2.5\n"), { remedies })).toMatch(/give -H or -N$/);
  expect(await refusal(table("a,b\nx,1\n"), { remedies })).toMatch(/give -I$/);
  expect(await refusal(table("1,x\n2,y\n"), { remedies })).toMatch(/with -C$/);
  expect(await refusal(table("1.234;2\n"), { remedies })).toMatch(/give -D$/);
  expect((await read(table("0,1\n2,3\n"), { remedies })).notices).toEqual(notice(/give -H$/));
});

test("other formats are read whole, with a notice if columns were chosen", async () => {
  const path = file("a.npy", npy("<f8", "1, 2", Float64Array.of(1, 2)));
  expect(await read(path, { header: true, index: true })).toMatchObject({ data: [1, 2], notices: [] });
  expect(await read(path, { columns: [0] })).toMatchObject({ data: [1, 2], notices: notice(/every column/) });
});

describe("what is written reads back with no option", () => {
  test("a first row that counts from 0 gets points only above fractions", () => {
    const text = (...data) =>
      [...formatMatrix({ dtype: "f64", shape: [2, 2], data: Float64Array.from(data) })].join("");
    expect(text(0, 1, 1.5, 2.25)).toBe("0.0 1.0\n1.5 2.25\n");
    expect(text(0, 1, 2, 3)).toBe("0 1\n2 3\n");
  });

  test.each(["csv", "tsv", "txt"])(
    "even if it starts like a header or an index, as .%s",
    async (extension) => {
      const path = join(folder, `start.${extension}`);
      const value = fc.constantFrom(0, -0, 1, 2, 7, 0.5, 1.25, 1e21, 1.5e30, 1e-7, 2 ** 60, NaN, Infinity);
      const matrices = fc
        .tuple(fc.integer({ min: 1, max: 3 }), fc.constantFrom(0, 1, 2020))
        .chain(([width, from]) =>
          fc
            .array(fc.array(value, { minLength: width, maxLength: width }), { maxLength: 3 })
            .map((rows) => [Array.from({ length: width }, (_, column) => from + column), ...rows]),
        );
      const property = fc.asyncProperty(matrices, async (rows) => {
        const [shape, data] = [[rows.length, rows[0].length], rows.flat()];
        await writeMatrix(path, { dtype: "f64", shape, data: Float64Array.from(data) });
        expect(await read(path), readFileSync(path, "utf8")).toMatchObject({ shape, data });
      });
      await fc.assert(property, { seed: 1, numRuns: 150 });
    },
  );
});
