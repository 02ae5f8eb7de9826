import { describe, expect, test } from "vitest";
import { file, read, refusal } from "./fixtures.js";

describe("the same table, as people save it", () => {
  test.each([
    ["plain", "a.csv", "1.5,2\n-3,4\n", []],
    ["no last newline", "a.csv", "1.5,2\n-3,4", []],
    ["byte-order mark and CRLF", "A.CSV", "\ufeff1.5,2\r\n-3,4\r\n", []],
    ["CR", "a.csv", "1.5,2\r-3,4\r", []],
    ["UTF-16", "a.txt", Buffer.from("\ufeff1.5\t2\r\n-3\t4\r\n", "utf16le"), []],
    ["quotes and spaces", "a.csv", '"1.5", "2" \n -3 ,"4"\n', []],
    ["tabs", "a.tsv", "1.5\t2\n-3\t4\n", []],
    ["aligned", "a.txt", "   1.5    2\n  -3.0\t4  \n", []],
    ["Fortran", "a.dat", " 0.15D+01 2.\n \u22123 +4\n", []],
    ["semicolons and decimal commas", "a.csv", "1,5;2\n-3;4\n", []],
    ["spaces and decimal commas", "a.txt", "1,5 2,0\n-3 4\n", []],
    ["quoted decimal commas", "a.csv", '"1,5",2\n-3,4\n', []],
    ["sep line", "a.csv", "sep=;\n1,5;2\n-3;4\n", []],
    ["empty rows", "a.csv", '\n1.5,2\n\n,\n"",""\n-3,4\n,\n', [/1 row of empty cells/, /3 empty rows/]],
    ["a first row of NaN from pandas", "a.csv", "a,b\n,\n1.5,2\n-3,4\n", [/header/, /1 row of empty cells/]],
    ["empty columns", "a.csv", ",1.5,2,\n,-3,4,\n", [/empty columns/]],
    ["header", "a.csv", "x1,x2\n1.5,2\n-3,4\n", [/header on line 1: "x1,x2"/]],
    ["Latin-1 header", "a.csv", Buffer.from("Größe;µ\n1,5;2\n-3;4\n", "latin1"), [/header/]],
    ["header of two lines", "a.csv", '"width\n(mm)","a,b"\n1.5,2\n-3,4\n', [/header on line 1/]],
    ["title", "a.csv", "Run 7, of 2024;\n\na;b\n1,5;2\n-3;4\n", [/title on line 1/, /header on line 3/]],
    ["title with quotes", "a.csv", '"Big" 5" disks\n1.5,2\n-3,4\n', [/title/]],
    ["title over spaces", "a.txt", "Results for 2024\n1.5 2\n-3 4\n", [/title/]],
    ["comments", "a.txt", "# 1 2\n1.5 2\n#more\n-3 4\n", [/2 comment lines/]],
    ["hostile names", "a.csv", "=1+1,<script>\x1b[2J\n1.5,2\n-3,4\n", [/"=1\+1,<script>\\u001b\[2J"$/]],
  ])("%s", async (_, name, text, notices) => {
    expect(await read(file(name, text))).toMatchObject({
      dtype: "f64",
      shape: [2, 2],
      data: [1.5, 2, -3, 4],
      notices: notices.map((pattern) => expect.stringMatching(pattern)),
    });
  });
});

test.each([
  ["0\n5.5\n3.5\n", [3, 1], /line 1 counts from 0/],
  ["Results\n1,5.5\n2,3.5\n", [2, 2], /column 1 counts the rows/],
])("numbers that may be labels are data, with a notice: %j", async (text, shape, notice) => {
  expect(await read(file("a.csv", text))).toMatchObject({
    shape,
    notices: expect.arrayContaining([expect.stringMatching(notice)]),
  });
});

test("special values are data, even in the first row", async () => {
  const { data } = await read(file("a.csv", "nan,NaN,inf\n-Inf,+Infinity,-0\n"));
  expect(data).toEqual([NaN, NaN, Infinity, -Infinity, Infinity, -0]);
});

test.each([
  ...["#NV", "#N/D", "#¡DIV/0!", "#ЗНАЧ!", "#Н/Д"].map((cell) => [
    `1;2\n${cell};3\n`,
    /^line 2, column 1: .* is not a number/,
  ]),
  ["1,2\n3\n", /^line 2, column 2: the row has 1 cell, but line 1 has 2/],
  ["1,2\n3,4,5\n", /^line 2, column 3: the row has 3 cells/],
  ["1\n2,5\n", /^line 2, column 2: the row has 2 cells/],
  ["1,2,3\n4,,6\n", /^line 2, column 2: the cell is empty/],
  ["1,,3\n4,5,6\n", /^line 1, column 2: the cell is empty/],
  ["1,2,\n4,5,6\n", /^line 1, column 3: the cell is empty/],
  ["1,2,3\n4,5,\n", /^line 2, column 3: the cell is empty/],
  ["1\t\t3\n4\t5\t6\n", /^line 1, column 2: the cell is empty/],
  ['1\n""\n3\n', /^line 2, column 1: the cell is empty/],
  ["a,b,c\n1,2,\n4,5,\n", /^line 2, column 3: the cell under "c" is empty/],
  ["1,x,3\n4,5,6\n", /^line 1, column 2: "x" is not a number/],
  ["x,2,3\n4,5,6\n", /^line 1, column 1: "x" is not a number/],
  ["1O\n2\n", /^line 1, column 1: "1O" is not a number/],
  ["NA,NA\n1,2\n", /^line 1, column 1: "NA" is not a number/],
  ["1,2\n#N/A,3\n", /^line 2, column 1: "#N\/A" is not a number/],
  ["1,2\n#DIV/0!,3\n", /^line 2, column 1/],
  ["1,2\n0x10,3\n", /^line 2, column 1: "0x10" is not a number/],
  ["1;2\n3;1,234\n", /^line 2, column 2: "1,234" is ambiguous.*1,2340 or 1234/],
  ["1.234;2\n", /^line 1, column 1: "1.234" is ambiguous/],
  ['"1,234",2\n', /^line 1, column 1: "1,234" is ambiguous/],
  ["0,5;2\n1.234;3\n", /^line 2, column 1: "1.234" is ambiguous.*"0,5" on line 1/],
  ["1;2\n1.234,5;3\n", /^line 2, column 1: .*thousands separators/],
  ["1,2\n1e999,3\n", /^line 2, column 1: .*range of f64/],
  ["1e-999\n", /range of f64/],
  ['1,2\n"3,4\n', /^line 2: a quote is not closed/],
  ["a,b\n", /found no numbers/],
  ["\n\n", /found no numbers/],
  ["", /empty/],
  ["PK\x03\x04\0\0", /not UTF-8 text/],
])("refuses %j", async (text, message) => {
  expect(await refusal(file("a.csv", text))).toMatch(message);
});

test("another cell, or the option, settles an ambiguous number", async () => {
  expect((await read(file("a.csv", "1,234;0,5\n"))).data).toEqual([1.234, 0.5]);
  expect((await read(file("a.csv", "1.234;2\n"), { decimal: "." })).data).toEqual([1.234, 2]);
  expect(await read(file("a.csv", "1,234\n2,5\n"), { decimal: "," })).toMatchObject({ data: [1.234, 2.5] });
  expect(await refusal(file("a.csv", "1,234;2\n"), { decimal: "." })).toMatch(/ambiguous/);
});

test("one name above what may be decimal commas gets a notice", async () => {
  expect(await read(file("a.csv", "mass\n1,5\n3,25\n"))).toMatchObject({
    shape: [2, 2],
    notices: [expect.stringMatching(/title/), expect.stringMatching(/read "1,5" as two columns/)],
  });
});

test("a CRLF that straddles two reads ends one line", async () => {
  const path = file("a.csv", `${"1".padEnd(2 ** 20 - 1)}\r\nx\r\n`);
  expect(await refusal(path)).toMatch(/^line 2, column 1/);
});

test("a table past the limit is refused where it passes it", async () => {
  expect(await refusal(file("a.csv", "1,2\n3,4\n5,6\n"), { maxBytes: 32 })).toMatch(/^line 3: .*limit of 32/);
});
