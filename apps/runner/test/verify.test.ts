// verify and its report, through the built command.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { describe, expect, test, vi } from "vitest";
import { compareElements } from "../src/verify/elements.js";
import {
  bin,
  expectRefusal,
  folder,
  here,
  inProcess,
  presentBackends,
  read,
  samebit,
  start,
  write,
} from "./cli.js";
import { barePlugin, faultyPlugin, ONLY_CPU } from "./plugins.js";

const backends = await presentBackends();
const devices = backends.flatMap((backend) => backend.devices);

const JOB = `version: 1
inputs:
  a: { random: uniform, shape: [5, 530], seed: 1 }
  b: { random: uniform, shape: [530, 7], seed: 2 }
steps:
  - { name: centred, op: subtract, args: [a, 0.5] }
  - { name: scores, op: matmul, args: [centred, b] }
  - { name: weights, op: softmax, args: [scores] }
`;
write("job.yaml", JOB);

async function verify(args, env) {
  const command = `verify ${args} --json`;
  const { status, stdout, stderr } = await (env ? samebit(command, { env }) : inProcess(command));
  expect(stdout, stderr).not.toBe("");
  return { status, stderr, ...JSON.parse(stdout) };
}

const statuses = ({ rows }) => Object.fromEntries(rows.map(({ device, status }) => [device, status]));

/** Element 9 of every read of 35 floats is three steps too large in magnitude. */
const drifting = faultyPlugin(
  "drifting",
  `(device) => ({
  async read(buffer, offset, into) {
    await device.read(buffer, offset, into);
    if (into.length === 140) new Uint32Array(into.buffer, into.byteOffset)[9] += 3;
  },
})`,
  "<script>alert(1)</script>",
);

test("all backends agree, and a later run agrees with their manifest", async () => {
  const first = await verify("job.yaml --save job.json");
  expect(statuses(first)).toEqual(
    Object.fromEntries(devices.map(({ id }) => [id, id === "cpu" ? "reference" : "same"])),
  );
  expect(first.status).toBe(0);
  expect(await verify("job.yaml --against job.json --device cpu")).toMatchObject({
    status: 0,
    rows: [{ status: "same" }],
  });
});

test("a workload and a manifest of version 1 still agree", async () => {
  const [workload, manifest] = [here("fixtures/version-1.yaml"), here("fixtures/version-1.manifest.json")];
  const ids = devices.map(({ id }) => id).filter((id) => id === "native" || id === "cpu");
  const named = ids.flatMap((id) => ["--device", id]);
  const { status, stdout } = await inProcess(["verify", workload, "--against", manifest, ...named]);
  expect(stdout.match(/ same +sb1:/g)).toHaveLength(4 * ids.length);
  expect(status).toBe(0);
});

describe("a difference", () => {
  test("is traced to its step and element, and no manifest is saved", async () => {
    const env = { ...ONLY_CPU, SAMEBIT_BATCH: "7" };
    const { status, differences } = await verify(
      `job.yaml --plugin ${drifting} --save bad.json --grant single-rounding=why`,
      env,
    );
    expect(status).toBe(2);
    expect(differences).toMatchObject([
      {
        device: "drifting:0",
        reference: "cpu",
        step: "scores",
        differing: ["scores", "weights"],
        call: "matmul(centred, b)",
        element: { index: [1, 2], ulp: 3, differingCount: 1, size: 35 },
        grants: { "single-rounding": "why" },
        switches: { SAMEBIT_BATCH: "7" },
      },
    ]);
    expect(differences[0].cause).toBeUndefined();
    expect(existsSync(join(folder, "bad.json"))).toBe(false);
  });

  test("is found in a kernel that drops its last term", async () => {
    const plugin = faultyPlugin(
      "short",
      `(device) => {
      const { registered: [real], submit } = ownProduct(device);
      return { submit, registered: [{ ...real, compile: (problem, epilogue) => real.compile({ ...problem, k: problem.k - 1 }, epilogue) }] };
    }`,
    );
    const { status, stdout } = await inProcess(
      `verify job.yaml --plugin ${plugin} --device cpu --device short`,
    );
    expect(stdout).toMatch(
      /short:0 first differs from cpu at scores\n.*\n {2}element \[0, 0\] is .* ulp apart\n {2}35 of 35/,
    );
    expect(status).toBe(2);
  });

  test("from a manifest names the step, even with no device that agrees", async () => {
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
    expect((await inProcess("devices")).stdout).not.toMatch(/flush|--subnormals/);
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

describe("a device that cannot run", () => {
  const hanging = barePlugin("hanging", 'console.error("pid", process.pid); for (;;);');

  test("is one row when it crashes, fails or hangs", async () => {
    const plugins = [
      faultyPlugin("crashing", '() => ({ submit: () => process.kill(process.pid, "SIGKILL") })'),
      faultyPlugin("leaving", "() => ({ close: () => process.exit(0) })"),
    ];
    const result = await verify(
      `job.yaml --against job.json --plugin ${plugins.join(" --plugin ")} --device crashing --device leaving --device cpu`,
    );
    expect(statuses(result), result.stderr).toEqual({ crashing: "crashed", leaving: "crashed", cpu: "same" });
    expect(result.status).toBe(3);
    const hung = await verify(`job.yaml --plugin ${hanging} --device hanging --timeout 2`);
    expect(hung).toMatchObject({ status: 3, rows: [{ device: "hanging", status: "hung" }] });
  });

  test("has its own exit status when it was asked for, or nothing is left to compare", async () => {
    const asked = await verify("job.yaml --against job.json --device cpu --device vulkan", ONLY_CPU);
    expect([asked.status, statuses(asked)]).toEqual([4, { cpu: "same", vulkan: "absent" }]);
    const alone = await verify("job.yaml --device cpu --device cpu:0");
    expect([alone.status, statuses(alone)]).toEqual([4, { cpu: "reference" }]);
  });

  test("a type that it lacks is an outcome of its own", async () => {
    write(
      "types.yaml",
      "{ version: 1, sweep: { type: [f64, f32] }, steps: [{ name: y, op: eye, args: [2], dtype: $type }] }",
    );
    const { status, rows, summary } = await verify("types.yaml --device cpu --save types.json", {
      SAMEBIT_FP64: "0",
    });
    expect([status, ...rows.map((row) => row.status)]).toEqual([4, "unsupported", "reference"]);
    expect(summary).toMatch("unsupported on cpu");
    expect(existsSync(join(folder, "types.json"))).toBe(false);
  });

  test("is stopped by Ctrl-C, which loses no file", async () => {
    write("kept.json", "kept");
    const { child, output, ended } = start(process.execPath, [
      bin,
      ...`verify job.yaml --plugin ${hanging} --device hanging --save kept.json`.split(" "),
    ]);
    const pid = await vi.waitUntil(() => /pid (\d+)/.exec(output.stderr)?.[1], { timeout: 120_000 });
    child.kill("SIGINT");
    expect(await ended).toEqual({ status: null, signal: "SIGINT", stdout: "", stderr: `pid ${pid}\n` });
    expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH");
    expect(read("kept.json")).toBe("kept");
  });
});

test("a manifest that does not fit is the user's mistake", async () => {
  write("edited.yaml", JOB.replace("0.5", "0.25"));
  expectRefusal(
    await inProcess("verify edited.yaml --against job.json"),
    /another workload: .*subtract\(a, 0.5\).*subtract\(a, 0.25\)/,
  );
  write("future.json", read("job.json").replace('"version": 1', '"version": 2'));
  expectRefusal(
    await inProcess("verify job.yaml --against future.json"),
    /future.json: version: this release reads version 1/,
  );
  expectRefusal(await inProcess("verify job.yaml --save job.yaml"), /would replace/);
});

describe("the report", () => {
  const names = JOB.replace(
    "version: 1",
    'version: 1\nname: "</title><script>alert(1)</script>"\nsweep: { v: ["<img src=x>"] }',
  );
  write("names.yaml", names.replaceAll("scores", '"=1+1"').replaceAll("centred", '"<script>\\e[2J"'));
  const command = `verify names.yaml --plugin ${drifting} --device cpu --device drifting --report`;

  test("is one page with plots, agreement and explanations, where names stay text", async () => {
    const { stdout } = await inProcess(`${command} report.html`);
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
    await inProcess(`${command} report.csv --repeat 0`);
    expect(read("report.csv")).toMatch(`"drifting:0","v=<img src=x>","different","'=1+1",`);
  });
});
