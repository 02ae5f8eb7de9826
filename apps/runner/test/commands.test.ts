// matmul, softmax, run, env and cache, through the built command.

import { readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { available, findProgram } from "@samebit/drivers";
import { readMatrix, writeMatrix } from "@samebit/matrix-files";
import { describe, expect, test } from "vitest";
import {
  bin,
  expectRefusal,
  folder,
  inProcess,
  presentBackends,
  read,
  samebit,
  start,
  write,
} from "./cli.js";
import { barePlugin, faultyPlugin, ONLY_CPU } from "./plugins.js";

const backends = await presentBackends();
write("a.csv", "1,2,3\n4,5,6\n");
write("b.csv", "1,0\n0,1\n0.5,-1\n");
write("flags.csv", "1,0\n1,1\n");

describe("matmul and softmax", () => {
  test("print their values", async () => {
    expect(await samebit("matmul a.csv b.csv --device cpu")).toMatchObject({
      status: 0,
      stdout: "2.5 -1\n7 -1\n",
      stderr: "",
    });
    const { stdout } = await inProcess(
      "matmul b.csv a.csv --transpose-a --transpose-b --dtype f16 --output-type f32 --device cpu --json",
    );
    expect(JSON.parse(stdout)).toMatchObject({
      device: "cpu",
      dtype: "f32",
      shape: [2, 2],
      values: [2.5, 7, -1, -1],
    });
    write("x.csv", "0,-inf,nan\n0,3,1\n");
    const softmax = await inProcess("softmax x.csv --axis 0 --device cpu --json");
    expect(JSON.parse(softmax.stdout)).toMatchObject({
      dtype: "f64",
      values: [0.5, 0, "nan", 0.5, 1, "nan"],
    });
  });

  test("write identical bytes on every backend, and on the default device", async () => {
    const [m, k, n] = [19, 700, 23];
    const fill = (count, phase) =>
      Float32Array.from({ length: count }, (_, at) => Math.sin(at * 1.7 + phase));
    const [a, b] = [fill(m * k, 0), fill(k * n, 1)];
    await writeMatrix(join(folder, "a.npy"), { dtype: "f32", shape: [m, k], data: a });
    await writeMatrix(join(folder, "b.npy"), { dtype: "f32", shape: [k, n], data: b });
    expect((await samebit("matmul a.npy b.npy --out c.npy")).status).toBe(0);
    const { data } = await readMatrix(join(folder, "c.npy"));
    for (const [at, value] of data.entries()) {
      const row = a.subarray(Math.floor(at / n) * k).subarray(0, k);
      expect(value).toBeCloseTo(
        row.reduce((sum, left, step) => sum + left * b[step * n + (at % n)], 0),
        3,
      );
    }
    for (const { backend } of backends) {
      const { stdout } = await samebit(`matmul a.npy b.npy --device ${backend} --out ${backend}.npy --json`);
      expect(JSON.parse(stdout).device).toMatch(backend);
      expect(readFileSync(join(folder, `${backend}.npy`))).toEqual(readFileSync(join(folder, "c.npy")));
    }
  });

  test.each([
    ["a.csv a.csv --device cpu", /a.csv is f64\[2,3\] and a.csv is f64\[2,3\]: matmul/, 1],
    ["a.csv broken.npy --device cpu", /^samebit: broken.npy: /, 1],
    [
      "a.csv b.csv --device cuda",
      /no device "cuda": the backends are vulkan, opencl, webgpu, native, cpu/,
      4,
    ],
    ["a.csv b.csv --grant fastmath=why", /^samebit: .*--grant.*did you mean "fast-math"/, 1],
    ["kept.csv b.csv --device cpu", /kept.csv is also an input/, 1],
    ["flags.csv flags.csv --device cpu --dtype bool", /bool has no product.*--dtype converts/, 1],
    ["a.csv b.csv --grant fast-math", /needs a reason/, 1],
    ["a.csv b.csv --device cpu --matrix-units", /matmul cannot run on cpu/, 4],
    ["a.csv b.csv --plugin ./none.mjs", /--plugin .\/none.mjs/, 1],
  ])("matmul %s gets one message, and leaves the output whole", async (args, message, status) => {
    write("broken.npy", "\x93NUMPY");
    write("kept.csv", "kept");
    expectRefusal(await inProcess(`matmul ${args} --out kept.csv`), message, status);
    expect(read("kept.csv")).toBe("kept");
  });

  test("choosing a device prints nothing, where Vulkan has no driver", async () => {
    const env = { VK_DRIVER_FILES: "absent.json", SAMEBIT_DISABLE_BACKENDS: "opencl" };
    expect(await samebit("matmul a.csv b.csv", { env })).toMatchObject({ status: 0, stderr: "" });
  });

  test("--decimal settles an ambiguous file, and --plugin adds a device", async () => {
    write("column.csv", "1,5\n2,5\n");
    const plugin = faultyPlugin("sound", "() => ({})");
    const { stdout } = await inProcess(
      `matmul column.csv column.csv --transpose-a --decimal , --plugin ${plugin} --device sound --json`,
    );
    expect(JSON.parse(stdout)).toMatchObject({ device: "sound:0", values: [8.5] });
  });

  test.runIf(
    backends.some(({ devices }) =>
      devices[0].capabilities.matrixShapes.some(({ operand }) => operand === "f16"),
    ),
  )("--matrix-units needs its grant", async () => {
    const { backend } = backends.find(({ devices }) =>
      devices[0].capabilities.matrixShapes.some(({ operand }) => operand === "f16"),
    );
    const command = `matmul a.csv b.csv --dtype f16 --matrix-units --device ${backend}`;
    const refused = await samebit(command);
    expect(refused).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/needs the grant accumulation-order/),
    });
    const granted = await samebit(`${command} --grant accumulation-order=small`, {
      env: { SAMEBIT_EXPLAIN: "1" },
    });
    expect(granted).toMatchObject({
      stdout: "2.5 -1\n7 -1\n",
      stderr: expect.stringContaining('reason="small"'),
    });
  });
});

describe("run", () => {
  const steps = "steps: [{ name: twice, op: multiply, args: [a, $by] }]";
  const job = `version: 1\nsweep: { by: [2, 3] }\ninputs: { a: { file: a.csv } }\n${steps}\n`;

  test("writes each case on each device, beside the workload, and goes on past a missing one", async () => {
    const path = join(
      folder,
      write("job.yaml", `${job}devices: [none, cpu]\noutputs:\n  twice: \${device}-\${by}.csv`),
    );
    const { status, stdout, stderr } = await samebit(["run", path, "--json", "--repeat", "1"], {
      cwd: join(folder, ".."),
    });
    expect({ status, stderr }).toEqual({ status: 4, stderr: expect.stringMatching(/no device "none"/) });
    expect([read("cpu-2.csv"), read("cpu-3.csv")]).toEqual(["2,4,6\n8,10,12\n", "3,6,9\n12,15,18\n"]);
    expect(JSON.parse(stdout).runs).toMatchObject([
      { device: "cpu", cases: [{ label: "by=2", medianMs: expect.any(Number) }, { label: "by=3" }] },
    ]);
  });

  test("refuses a workload that is not text", async () => {
    expectRefusal(
      await inProcess(`run ${write("job.npy", Uint8Array.of(0x93))}`),
      /job.npy: it is not UTF-8 text/,
    );
  });

  test("starts no work when a later case is wrong", async () => {
    write("late.yaml", job.replace("[2, 3]", "[2, true]"));
    const result = await samebit("run late.yaml --device cpu", {
      env: { SAMEBIT_DEBUG: "all" },
    });
    expectRefusal(result, /^samebit: late.yaml: line 4, .*\(with by=true\)/);
  });

  test("a step never changes an earlier value", async () => {
    const text = `{ version: 1, inputs: { a: { values: [1, 2, 3] }, b: { values: [9] } }, outputs: { a: old.csv, c: new.csv },
      steps: [{ name: c, op: writeRows, args: [a, b], start: 1 }] }`;
    expect((await inProcess(["run", "--text", text, "--device", "cpu"])).status).toBe(0);
    expect([read("old.csv"), read("new.csv")].map((csv) => csv.match(/\d/g).join(""))).toEqual([
      "123",
      "193",
    ]);
  });

  const script = process.platform === "linux" && findProgram("script");
  test.runIf(available("progress on a terminal", script, "install util-linux"))(
    "shows progress on a terminal only",
    async () => {
      const plugin = faultyPlugin(
        "slow",
        "(device) => ({ close: () => new Promise((done) => setTimeout(done, 900)).then(() => device.close()) })",
      );
      const command = `run ${write("slow.yaml", job)} --plugin ${plugin} --device slow`;
      const [piped, terminal] = await Promise.all([
        samebit(command),
        start(script, ["-qec", `'${process.execPath}' '${bin}' ${command}`, "/dev/null"], {
          env: { TERM: "xterm" },
        }).ended,
      ]);
      expect(piped).toMatchObject({ status: 0, stderr: "" });
      expect(terminal.stdout).toMatch(/reading twice from slow:0/);
    },
  );
});

describe("devices", () => {
  test("shows each device's arithmetic", () => {
    const [cpu] = backends.find(({ backend }) => backend === "cpu").devices;
    expect(cpu).toMatchObject({ id: "cpu", arithmetic: { subnormals: true } });
  });

  test("reports each broken backend, and lists the rest", async () => {
    const plugins = [
      barePlugin("crashing", 'process.kill(process.pid, "SIGKILL");'),
      barePlugin("throwing", 'throw new Error("no luck");'),
      barePlugin("future", "", 99),
      barePlugin(
        "absent",
        'console.log("noise"); return { available: false, reason: "no driver", remedy: "install it" };',
      ),
    ];
    const { status, stdout } = await samebit(["devices", ...plugins.flatMap((path) => ["--plugin", path])], {
      env: ONLY_CPU,
    });
    expect(status).toBe(3);
    for (const text of [
      /^cpu +cpu +yes +\w+ +kept/m,
      /crashing crashed: .*SIGKILL/,
      /throwing .*no luck/,
      /future .*version 99/,
      /no driver\n +To add it: install it/,
    ])
      expect(stdout).toMatch(text);
    expect(stdout).not.toMatch("noise");
  });
});

describe("switches", () => {
  test("env gives values, origins and warnings", async () => {
    const env = { SAMEBIT_EXPLIAN: "1", SAMEBIT_OPT_DISABLE: "WINDOW,, bogus" };
    const { status, stdout, stderr } = await samebit("env --json", { env });
    const { switches, warnings } = JSON.parse(stdout);
    expect(status).toBe(0);
    expect(switches.find(({ name }) => name === "SAMEBIT_OPT_DISABLE")).toMatchObject({
      value: ["window"],
      origin: "environment",
    });
    expect(switches.find(({ name }) => name === "SAMEBIT_THREADS")).toMatchObject({ origin: "default" });
    expect(stderr.trimEnd().split("\n")).toEqual(warnings.map(({ message }) => message));
    expect(stderr).toMatch(/"bogus".*window, dead-code.*\nSAMEBIT_EXPLIAN .*did you mean SAMEBIT_EXPLAIN\?/);
  });

  test("strict mode stops a command, though env still lists", async () => {
    const env = { SAMEBIT_EXPLIAN: "1", SAMEBIT_STRICT: "1" };
    expectRefusal(await samebit("matmul a.csv b.csv", { env }), /did you mean SAMEBIT_EXPLAIN/);
    expect(await samebit("env", { env })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^SAMEBIT_STRICT +on +environment/m),
    });
  });

  test("a bad value is named once, however many processes run", async () => {
    const { stderr } = await samebit("devices", { env: { ...ONLY_CPU, SAMEBIT_LOG_IDS: "maybe" } });
    expect(stderr.match(/SAMEBIT_LOG_IDS/g)).toHaveLength(1);
  });
});

describe("the disk cache", () => {
  const compiling = backends
    .map(({ backend }) => backend)
    .filter((name) => ["vulkan", "opencl"].includes(name));
  const inCache = (name) => ({ env: { SAMEBIT_CACHE_DIR: join(folder, name), SAMEBIT_DEBUG: "cache" } });
  const lookups = async (device, cache) => {
    const { stderr } = await samebit(`matmul a.csv b.csv --dtype f32 --device ${device}`, inCache(cache));
    const ids = (outcome) =>
      [...stderr.matchAll(new RegExp(`^samebit-debug cache ${outcome} (\\S+)`, "gm"))].map(
        ([, kind]) => kind,
      );
    return { hits: ids("hit"), misses: ids("miss") };
  };
  const cache = async (args, name) => {
    const { status, stdout } = await samebit(`cache ${args} --json`, inCache(name));
    return { status, ...JSON.parse(stdout) };
  };

  test.each(compiling)("a second process on %s compiles nothing", async (device) => {
    const first = await lookups(device, "warm");
    expect(first.misses.filter((kind) => !["probe", "tuning"].includes(kind))).not.toEqual([]);
    const second = await lookups(device, "warm");
    expect(second.hits.filter((kind) => kind !== "probe")).not.toEqual([]);
    // Nothing was tuned, so that lookup always misses.
    expect(second.misses.filter((kind) => kind !== "tuning")).toEqual([]);
  });

  test.runIf(compiling.length > 0)("can be listed, moved, checked and cleared", async () => {
    const { entries } = await cache("list", "warm");
    const portable = entries.filter(({ machineLocal }) => !machineLocal);
    expect(portable).not.toEqual([]);
    expect((await cache("export warm.bundle", "warm")).exported).toHaveLength(portable.length);
    expect((await cache("import warm.bundle", "other")).imported).toHaveLength(portable.length);
    expectRefusal(await samebit("cache import a.csv", inCache("other")), /a.csv/);

    const files = readdirSync(join(folder, "other"), { recursive: true }).map((name) =>
      join(folder, "other", name),
    );
    truncateSync(
      files.find((path) => path.includes(portable[0].id.slice(-20)) && statSync(path).isFile()),
      10,
    );
    expect(await cache("verify", "other")).toMatchObject({
      status: 2,
      soundCount: portable.length - 1,
      faults: [{ fault: "truncated" }],
    });
    expect(await cache("clear", "other")).toMatchObject({ status: 0, removedCount: portable.length });
    expect((await samebit("cache list", inCache("other"))).stdout).toMatch(/: 0 entries/);
  });
});
