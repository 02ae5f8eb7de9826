// What verify says of a difference, and its report. A diagnosis runs a case many times, so here every device runs in
// this process. verify.test.ts has one across processes.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { describe, expect, test, vi } from "vitest";
import { compareElements } from "../src/verify/elements.js";
import { folder, inProcess, presentBackends, read, write } from "./cli.js";
import { faultyPlugin } from "./plugins.js";
import { drifting, JOB } from "./verify-job.js";

vi.mock("../src/isolation/parent.js", () => import("./no-isolation.js"));

const samebit = (args) => inProcess(args, "../src");
const devices = (await presentBackends(samebit)).flatMap((backend) => backend.devices);

async function verify(args) {
  const { status, stdout, stderr } = await samebit(`verify ${args} --json`);
  expect(stdout, stderr).not.toBe("");
  return { status, ...JSON.parse(stdout) };
}

describe("a difference", () => {
  test("is found in a kernel that drops its last term", async () => {
    const plugin = faultyPlugin(
      "short",
      `(device) => {
      const { registered: [real], submit } = ownProduct(device);
      return { submit, registered: [{ ...real, compile: (problem, epilogue) => real.compile({ ...problem, k: problem.k - 1 }, epilogue) }] };
    }`,
    );
    const { status, stdout } = await samebit(
      `verify job.yaml --plugin ${plugin} --device cpu --device short`,
    );
    expect(stdout).toMatch(
      /short:0 first differs from cpu at scores\n.*\n {2}element \[0, 0\] is .* ulp apart\n {2}35 of 35/,
    );
    expect(status).toBe(2);
  });

  test("from a manifest names the step, even with no device that agrees", async () => {
    await verify("job.yaml --device cpu --save job.json");
    const { status, differences } = await verify(
      `job.yaml --against job.json --plugin ${drifting} --device drifting`,
    );
    expect({ status, differences }).toMatchObject({
      status: 2,
      differences: [{ reference: "the manifest", step: "scores" }],
    });
  });

  const flushing = devices.find(({ arithmetic }) => !arithmetic.subnormals)?.id;
  write(
    "tiny.yaml",
    "{ version: 1, inputs: { a: { values: [[1e-20, 2e-20]] } }, steps: [{ name: c, op: matmul, args: [a, a], transposeB: true }] }",
  );

  test.runIf(flushing)("is laid to flushed subnormals when they are the cause, on either side", async () => {
    for (const order of [`--device cpu --device ${flushing}`, `--device ${flushing} --device cpu`]) {
      const { status, differences } = await verify(`tiny.yaml ${order} --subnormals device`);
      expect({ status, differences }).toMatchObject({
        status: 2,
        differences: [{ step: "c", cause: { kind: "flushed-subnormals", devices: [flushing] } }],
      });
    }
  });

  test.runIf(flushing)("does not come from subnormals by default", async () => {
    expect((await verify(`tiny.yaml --device cpu --device ${flushing}`)).status).toBe(0);
    expect((await samebit("devices")).stdout).not.toMatch(/flush|--subnormals/);
  });

  test.runIf(flushing)("from a manifest is laid to subnormals only if it may have flushed them", async () => {
    const causeOf = async (manifest, device) => {
      write("edited.json", JSON.stringify(manifest));
      const { status, differences } = await verify(`tiny.yaml --against edited.json --device ${device}`);
      expect(status).toBe(2);
      return differences[0].cause?.kind;
    };
    await verify(`tiny.yaml --device ${flushing} --subnormals device --save flushed.json`);
    const manifest = JSON.parse(read("flushed.json"));
    const [saved] = manifest.cases;
    expect(saved.subnormals).toBe("device");
    expect(await causeOf(manifest, flushing)).toBe("flushed-in-manifest");

    // As release 0.1.0 wrote it.
    delete saved.subnormals;
    expect(await causeOf(manifest, flushing)).toBe("flushed-in-manifest");
    expect(await causeOf(manifest, "cpu")).toBe("perhaps-flushed-subnormals");
    expect(
      (await verify(`tiny.yaml --against edited.json --device ${flushing} --subnormals device`)).status,
    ).toBe(0);

    saved.subnormals = "exact";
    expect(await causeOf(manifest, "cpu")).toBeUndefined();
  });

  test.runIf(flushing)("is laid to a grant, and not to subnormals, when the grant is the cause", async () => {
    write(
      "fast.yaml",
      "{ version: 1, inputs: { a: { random: uniform, shape: [999], seed: 1 } }, steps: [{ name: y, op: exp, args: [a] }] }",
    );
    const { differences } = await verify(`fast.yaml --device cpu --device ${flushing} --grant fast-math=why`);
    expect(differences).toMatchObject([{ step: "y", cause: { kind: "grant" } }]);
  });

  test.each([
    ["f32", Float32Array.of(1, -(2 ** -149)), Float32Array.of(1, 2 ** -149), 2],
    ["f32", Float32Array.of(1, 0), Float32Array.of(1, -0), 0],
    ["f64", Float64Array.of(NaN, 1), Float64Array.of(NaN, 1 - 2 ** -53), 1],
    ["f64", Float64Array.of(1, 1), Float64Array.of(1, NaN), null],
    ["f16", Uint16Array.of(0, 0x7bff), Uint16Array.of(0, 0x7c00), 1],
    ["bf16", Uint16Array.of(0, 0x7f80), Uint16Array.of(0, 0x7fc0), null],
    ["i8", Int8Array.of(0, -128), Int8Array.of(0, 127), 255],
  ])("in %s is measured in ulp", (dtype, a, b, ulp) => {
    const [expected, actual] = [a, b].map((data) => ({ dtype, shape: [2, 1], data }));
    expect(compareElements(expected, actual)).toMatchObject({ index: [1, 0], ulp, differingCount: 1 });
  });
});

describe("the report", () => {
  const names = JOB.replace(
    "version: 1",
    'version: 1\nname: "</title><script>alert(1)</script>"\nsweep: { v: ["<img src=x>"] }',
  );
  write("names.yaml", names.replaceAll("scores", '"=1+1"').replaceAll("centred", '"<script>\\e[2J"'));
  const command = `verify names.yaml --plugin ${drifting} --device cpu --device drifting --report`;

  test("is one page with plots, agreement and explanations, where names stay text", async () => {
    const { stdout } = await samebit(`${command} report.html`);
    expect(stdout).toContain("<script>\\u001b[2J");
    const { document } = parseHTML(readFileSync(join(folder, "report.html"), "utf8"));
    const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
    expect(texts("script, img, link, [src], [href]")).toEqual([]);
    expect(texts("h1, figcaption")).toEqual(["</title><script>alert(1)</script>", "v=<img src=x>"]);
    expect(texts("td")).toEqual(expect.arrayContaining(["reference", "different", "=1+1"]));
    expect(texts("svg rect")).toHaveLength(2);
    expect(texts("summary").join()).toContain("<script>alert(1)</script>");
    expect(texts("details pre").join()).toContain("samebit-explain matmul");
  });

  test("is also a CSV file, with no formula", async () => {
    await samebit(`${command} report.csv --repeat 0`);
    expect(read("report.csv")).toMatch(`"drifting:0","v=<img src=x>","different","'=1+1",`);
  });
});
