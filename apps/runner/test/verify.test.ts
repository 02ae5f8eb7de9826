// verify through the built command, with each device in a process of its own.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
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
import { drifting, JOB } from "./verify-job.js";

const backends = await presentBackends();
const devices = backends.flatMap((backend) => backend.devices);

async function verify(args, env) {
  const command = `verify ${args} --json`;
  const { status, stdout, stderr } = await (env ? samebit(command, { env }) : inProcess(command));
  expect(stdout, stderr).not.toBe("");
  return { status, stderr, ...JSON.parse(stdout) };
}

const statuses = ({ rows }) => Object.fromEntries(rows.map(({ device, status }) => [device, status]));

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

test("a difference is traced to its step and element, and no manifest is saved", async () => {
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
