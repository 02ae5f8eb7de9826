// Text tables, through the command's flags and a workload's keys.

import { expect, test } from "vitest";
import { expectRefusal, read, inProcess, write } from "./cli.js";

write("pandas-floats.csv", "0,1,2\n5.0,6.0,7.0\n8.0,9.0,10.0\n");
write("quoted-years.csv", '"2020","2021","2022"\n1.5,2.5,3.5\n');
write("pandas-or-data.csv", "0,1\n1.5,2.25\n4.5,5.5\n");
write("integers.csv", "0,1\n7,8\n4,5\n");
write("pandas-index.csv", ",0,1\n0,1.5,2.0\n1,4.0,5.0\n");
write("r-row-names.txt", "V1 V2\n1 1.5 2\n2 4 5\n");
write("labels.csv", "id,height,weight\nP01,1.5,60\nP02,1.75,72.5\n");
write("one-percent.mtx", "%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n");
write("octave-diagonal.txt", "# name: e\n# type: diagonal matrix\n# rows: 2\n# columns: 2\n1\n1\n\n\n");
write("numbered.csv", "id,x\n17,0.5\n4,2\n");
write("commas.csv", '"a,b",c\n1,2\n');
write("town.csv", "x,town,y\n1,Oslo,2\n3,Rome,4\n");

const copying = (input) =>
  `{ version: 1, inputs: { x: { ${input} } }, steps: [{ name: y, op: abs, args: [x] }] }`;
const run = (input, flags = "") =>
  inProcess(`run ${write("job.yaml", copying(input))} --device cpu --out y.txt ${flags}`.trim());
const rowsIn = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => line.split(" ").map(Number));

test.each([
  ["file: pandas-floats.csv", "", "5 6 7\n8 9 10", /header/],
  ["file: quoted-years.csv", "", "1.5 2.5 3.5", /header/],
  ["file: integers.csv", "", "0 1\n7 8\n4 5", /give header: true/],
  ["file: pandas-index.csv", "", "1.5 2\n4 5", /column/],
  ["file: r-row-names.txt", "", "1.5 2\n4 5", /column/],
  ["file: labels.csv", "", "1.5 60\n1.75 72.5", /column/],
  ["file: one-percent.mtx", "", "0 1\n1 0", /^$/],
  ["file: pandas-or-data.csv, header: true", "", "1.5 2.25\n4.5 5.5", /^/],
  ["file: pandas-or-data.csv, header: false", "--header", "0 1\n1.5 2.25\n4.5 5.5", /^$/],
  ["file: pandas-or-data.csv", "--no-header", "0 1\n1.5 2.25\n4.5 5.5", /^$/],
  ["file: numbered.csv, index: true", "", "0.5\n2", /^/],
  ["file: numbered.csv", "--index", "0.5\n2", /^/],
  ["file: pandas-index.csv", "--no-index --header", "0 1.5 2\n1 4 5", /^/],
  ["file: town.csv, columns: [y, 0]", "--columns x", "2 1\n4 3", /^/],
  ["file: town.csv", "--columns y,0", "2 1\n4 3", /^/],
  ["file: quoted-years.csv, columns: ['2022']", "", "3.5", /^/],
  ["file: quoted-years.csv", '--columns "2022",0', "3.5 1.5", /^/],
  ["file: commas.csv", '--columns c,"a,b"', "2 1", /^/],
])("a workload reads { %s } %s", async (input, flags, expected, notice) => {
  expect(await run(input, flags)).toMatchObject({ status: 0, stderr: expect.stringMatching(notice) });
  expect(rowsIn(read("y.txt"))).toEqual(rowsIn(expected));
});

test("Octave's diagonal matrix is read whole", async () => {
  const { status, stdout } = await inProcess("matmul octave-diagonal.txt octave-diagonal.txt --device cpu");
  expect([status, rowsIn(stdout)]).toEqual([0, rowsIn("1 0\n0 1")]);
});

test("the command's user is told flags, and a workload's author keys", async () => {
  const softmax = (args) => inProcess(`softmax ${args} --device cpu`);
  expectRefusal(await softmax("pandas-or-data.csv"), /give --header or --no-header/);
  expectRefusal(await run("file: pandas-or-data.csv"), /line 1, .*give header: true or header: false/);
  expectRefusal(await softmax("town.csv"), /with --columns/);
  expectRefusal(await run("file: town.csv"), /with columns: \[/);
  expect((await softmax("integers.csv")).stderr).toMatch(/give --header/);
  expect(await softmax("integers.csv --no-header")).toMatchObject({ status: 0, stderr: "" });
  expectRefusal(await softmax("town.csv --columns x,,y"), /--columns/);
  expectRefusal(await run("values: [1], header: true"), /header: it does not go with values/);
  expectRefusal(await run("file: town.csv, columns: [-1]"), /columns: .*position/);
});

test("matmul's flags apply to both files", async () => {
  const { stdout } = await inProcess("matmul town.csv town.csv --columns x,y --transpose-b --device cpu");
  expect(rowsIn(stdout)).toEqual(rowsIn("5 11\n11 25"));
});

test("inputs and cases that read one file differently stay apart, in a device's own process too", async () => {
  const job = `{ version: 1, sweep: { c: [x, y] }, devices: [cpu, "cpu:0"],
    inputs: { a: { file: town.csv, columns: [$c] }, b: { file: town.csv, columns: [y] } },
    steps: [{ name: d, op: subtract, args: [b, a] }], outputs: { d: "\${device}-\${c}.txt" } }`;
  expect((await inProcess(`run ${write("apart.yaml", job)}`)).status).toBe(0);
  expect([read("cpu-x.txt"), read("cpu-y.txt")]).toEqual(["1\n1\n", "0\n0\n"]);
});
