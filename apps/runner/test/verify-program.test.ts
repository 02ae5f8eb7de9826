// verify on a user's program. The folder has no @samebit/core, so most programs borrow the command's.

import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createRuntime, digest } from "@samebit/core";
import { cpu } from "@samebit/cpu-reference";
import { expect, test } from "vitest";
import { describeFailure } from "../src/failure.js";
import { tensorsOf } from "../src/user-program/results.js";
import { expectRefusal, folder, here, inProcess, read, samebit, write } from "./cli.js";
import { faultyPlugin } from "./plugins.js";

const other = `--device cpu --plugin ${faultyPlugin("other", "() => ({})")} --device other`;
const program = (name, body, imports = "") =>
  write(
    name,
    `import { ${imports} } from "@samebit/core";\nexport default async (runtime) => {\n${body}\n};\n`,
  );

async function verify(args) {
  const { status, stdout, stderr } = await inProcess(`verify ${args} --json`);
  expect(stdout, stderr).not.toBe("");
  return { status, stderr, ...JSON.parse(stdout) };
}

test("a program's results agree, are saved under their names, and meet their manifest", async () => {
  const body = `let x = runtime.tensor([1, 2]);
    while ((await x.sum().item()) < 20) x = x.mul(2);
    console.log("chatter");
    return { x, best: topK(x, 1), list: [x] };`;
  const first = await verify(`${program("loop.mjs", body, "topK")} ${other} --save loop.json --repeat 1`);
  expect(first).toMatchObject({
    status: 0,
    rows: [{ status: "reference", medianMs: expect.any(Number) }, { status: "same" }],
  });
  const [{ values }] = JSON.parse(read("loop.json")).cases;
  expect(values.map(({ name }) => name)).toEqual(["x", "best.values", "best.indices", "list.0"]);
  expect(values[0].digest).toBe(await digest({ dtype: "f32", shape: [2], data: Float32Array.of(8, 16) }));

  program("loop.mjs", body.replace("{ x, best: topK(x, 1),", "{ best: topK(x, 1), x,"), "topK");
  expect(await verify("loop.mjs --against loop.json --device cpu")).toMatchObject({
    status: 0,
    rows: [{ status: "same" }],
  });
  program("loop.mjs", body.replace("list: [x]", "list: [x.sum()]"), "topK");
  expectRefusal(
    await inProcess("verify loop.mjs --against loop.json --device cpu").then((result) => ({
      ...result,
      stderr: result.stderr.replace("chatter\n", ""),
    })),
    /loop.json is of another program: it has list.0 of f32\[2\] where the program gives list.0 of f32\[\]/,
  );
});

test("the manual's program runs", async () => {
  const [, source] = /^```js\n(.*?)^```$/ms.exec(readFileSync(here("../../../docs/runner.md"), "utf8"));
  expect(await verify(`${write("power.mjs", source)} --device cpu --save power.json`)).toMatchObject({
    status: 0,
  });
});

test("a program runs on its own copy of the library", async () => {
  const [core, copy] = [here("../../../packages/core"), join(folder, "project/node_modules/@samebit/core")];
  mkdirSync(copy, { recursive: true });
  for (const name of ["dist", "package.json"])
    cpSync(join(core, name), join(copy, name), { recursive: true });
  symlinkSync(join(core, "node_modules"), join(copy, "node_modules"));
  const body = `if (!import.meta.resolve("@samebit/core").includes("project")) throw new Error("another copy");
    return { y: exp(runtime.tensor([0])) };`;
  const { status, rows } = await verify(
    `${program("project/own.mjs", body, "exp")} --device cpu --save own.json`,
  );
  const expected = await digest({ dtype: "f32", shape: [1], data: Float32Array.of(1) });
  expect({ status, rows }).toMatchObject({ status: 0, rows: [{ digest: expected }] });
});

test("a difference names its tensor and element, and the others that differ", async () => {
  const body = `const y = runtime.tensor([[1, 2, runtime.device.id === "cpu" ? 3 : 3 + 2 ** -21]]);
    return { same: y.at(":", 0), y, z: y.neg(), ...(runtime.device.id === "cpu" && { extra: y }) };`;
  const { status, stdout } = await inProcess(`verify ${program("differs.mjs", body)} ${other}`);
  expect(stdout).toContain(`other:0 first differs from cpu at y
  y, f32[1,3]
  element [0, 2] is 3.000000476837158, and 3 by cpu: 2 ulp apart
  1 of 3 elements differ, by at most 2 ulp
  also different: z, extra
  subnormals: exact`);
  expect(status).toBe(2);
});

test("a program that does not repeat itself is not laid to a device", async () => {
  const body = `return { y: zeros(runtime, [process.pid, 0]) };`;
  const { status, stdout } = await inProcess(`verify ${program("chance.mjs", body, "zeros")} ${other}`);
  expect(stdout).toMatch(
    /it is f32\[\d+,0\], and f32\[\d+,0\] by cpu\n {2}cause: two runs on cpu and other:0 differ/,
  );
  expect(status).toBe(2);
});

test("a program's own grant is found as the cause", async () => {
  const body = `const x = runtime.tensor([1 + 2 ** -12]);
    if (runtime.device.id !== "cpu") runtime.policy.grant("cross-kernel-contraction", { reason: "why" });
    return { y: runtime.scope(() => x.mul(x).sub(1)) };`;
  const { differences } = await verify(`${program("grant.mjs", body)} ${other}`);
  expect(differences).toMatchObject([{ step: "y", cause: { kind: "grant" } }]);
});

test("a type that a device lacks is no mistake of the program's", async () => {
  const path = program("double.mjs", "return { y: runtime.tensor(Float64Array.of(1)) };");
  const { status, stdout } = await samebit(`verify ${path} --device cpu`, { env: { SAMEBIT_FP64: "0" } });
  expect(stdout).toMatch(/cpu +unsupported +double.mjs: line 3: tensor: cpu has no f64/);
  expect(status).toBe(4);
});

test.each([
  ["return (;", /^samebit: bad.mjs: line 3: SyntaxError: Unexpected token/],
  [
    "}; export { nothing } from '@samebit/core'; {",
    /^samebit: bad.mjs: line 3: SyntaxError: .*named 'nothing'/,
  ],
  ["await 0;\nnull.x;", /^samebit: bad.mjs: line 4: TypeError: Cannot read/],
  ["runtime.tensor([1, 2]).reshape([3]);", /^samebit: bad.mjs: line 3: reshape: /],
  ["await new Promise(() => setTimeout(() => missing));", /^samebit: bad.mjs: line 3: ReferenceError/],
  ["await new Promise(() => {});", /^samebit: bad.mjs: it waits for a promise that nothing will settle/],
])("a program that does %j gets one message, from the first device", async (body, message) => {
  expectRefusal(await inProcess(`verify ${program("bad.mjs", body)} ${other}`), message);
});

test("what is no program, or does not go with one, is refused", async () => {
  write("none.cjs", "exports.main = () => ({});");
  expectRefusal(
    await inProcess("verify none.cjs --device cpu"),
    /none.cjs: its default export must be a function/,
  );
  expectRefusal(await inProcess("verify absent.js"), /absent.js: no such file/);
  expectRefusal(await inProcess("verify none.cjs --dtype f16"), /--dtype is for workloads/);
  expectRefusal(await inProcess("verify none.cjs --save none.cjs"), /would replace/);
  expectRefusal(
    await inProcess(["verify", "none.cjs", "--against", here("fixtures/version-1.manifest.json")]),
    /is of a workload/,
  );
  expectRefusal(await inProcess("run none.cjs"), /is a program/);
});

test("results that are not tensors by name are refused", async () => {
  const [runtime, own] = await Promise.all([0, 1].map(() => createRuntime({ backends: [cpu()] })));
  const [x, gone, loop] = [runtime.tensor(1), runtime.tensor(1), {}];
  gone.dispose();
  loop.self = [loop];
  for (const [result, message] of [
    [undefined, /by name, .* it gave undefined/],
    [x, /it gave one tensor/],
    [[x], /it gave an array/],
    [{ list: [] }, /gave no tensors/],
    [{ x, loss: 1 }, /"loss" is a value of type number/],
    [{ a: { b: await x.read() } }, /"a.b" is a value of type Float32Array/],
    [{ x: Promise.resolve(x) }, /a promise/],
    [{ gone }, /"gone" was disposed/],
    [{ y: own.tensor(1) }, /on a runtime of the program's own/],
    [{ "a.b": x, a: { b: x } }, /two results are named "a.b"/],
    [loop, /"self.0" holds itself/],
  ]) {
    const error = await (async () => tensorsOf({ path: "p.js" }, result, runtime))().catch(
      (thrown) => thrown,
    );
    expect(describeFailure(error)).toEqual({ kind: "mistake", message: expect.stringMatching(message) });
  }
  await Promise.all([runtime.close(), own.close()]);
});
