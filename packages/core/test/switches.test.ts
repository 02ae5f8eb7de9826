import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { add, createRuntime, digest, listDevices, matmul, switches, transpose } from "../src/index.js";
import { backends, checking, compiled, drivers, generated } from "./backends.js";

const root = mkdtempSync(join(tmpdir(), "samebit-switches-"));
afterAll(() => rmSync(root, { recursive: true }));
const prefixed = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [`SAMEBIT_${name}`, value]));

/** Runs a small program under the switches, and gives what it logged. */
async function logged(values, { plugin } = compiled) {
  const lines = [];
  const runtime = await createRuntime({
    backends: [plugin],
    environment: prefixed(values),
    log: (line) => lines.push(line),
  });
  const x = runtime.tensor(Float32Array.of(1, 2, 3, 4, 5, 6), [2, 3]);
  await add(transpose(x), 0.5).read();
  await runtime.close();
  return lines;
}

describe("each switch acts", () => {
  test("with none set, nothing is printed", async () => expect(await logged({})).toEqual([]));

  test("POLL_SLEEP_US reaches the backend", async () => {
    const sleeps = [];
    async function probe(context) {
      const [adapter] = (await compiled.plugin.probe(context)).adapters;
      const open = (options) => {
        sleeps.push(options.pollSleepMicroseconds);
        return adapter.open(options);
      };
      return { available: true, adapters: [{ capabilities: adapter.capabilities, open }] };
    }
    for (const values of [{}, { POLL_SLEEP_US: "250" }])
      await logged(values, { plugin: { ...compiled.plugin, probe } });
    expect(sleeps).toEqual([undefined, 250]);
  });

  test.each([
    [{ DEBUG: "dispatch" }, [/^samebit-debug dispatch cpu add -> f32\[3,2\] grid=1x1x1$/]],
    [{ DEBUG: "transfer" }, [/write 24 bytes/, /read 24 bytes/]],
    [{ DEBUG: "memory" }, [/allocate 32 bytes/, /allocate 32 bytes/]],
    [{ DEBUG: "device, kernel" }, [/device cpu open \{/, /kernel cpu map .*math=strict/, /device cpu close/]],
    [{ DUMP: "3" }, [/^samebit-dump cpu add .*: 1.5 4.5 2.5$/]],
    [{ KERNEL_DEBUG: "1" }, [/^samebit-kernel-debug cpu add/]],
    [{ LOG_CALLS: "1" }, [/^samebit-call cpu transpose f32\[2,3\]$/, /^samebit-call cpu add f32\[3,2\]$/]],
    [{ MEMORY_STATS: "1", LOG_IDS: "1" }, [/^\[\d+:\d+\] samebit-memory cpu peak=64 leaked=64 bytes$/]],
    [
      { OPT_DISABLE: "WINDOW,, bogus", EXPLAIN: "1" },
      [/bogus.*window, dead-code/, /add cpu window refused disabled by SAMEBIT_OPT_DISABLE/],
    ],
    [{ COVERAGE: "/absent/folder/table" }, [/^samebit warn: SAMEBIT_COVERAGE: ENOENT/]],
    [{ COVERAGE: "/absent/folder/table", LOG_LEVEL: "3" }, []],
  ])("%o", async (values, patterns) => {
    expect(await logged(values)).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
  });

  test("STRICT turns a bad value into an error", async () => {
    await expect(logged({ STRICT: "1", OPT_DISABLE: "windwo" })).rejects.toThrow("windwo");
  });

  test.each(backends)(
    "PROFILE writes a trace of $name, which the other two switches filter",
    async (backend) => {
      const PROFILE = join(root, `${backend.name}.json`);
      const kinds = (file) =>
        [...new Set(JSON.parse(readFileSync(file, "utf8")).traceEvents.map(({ cat }) => cat))].sort();
      await logged({ PROFILE }, backend);
      await logged({ PROFILE: `${PROFILE}1`, PROFILE_EVENTS: "launch" }, backend);
      await logged({ PROFILE: `${PROFILE}2`, PROFILE_MIN_US: "3600000000" }, backend);
      expect([PROFILE, `${PROFILE}1`, `${PROFILE}2`].map(kinds)).toEqual([
        ["launch", "memory", "stall"],
        ["launch"],
        [],
      ]);
    },
  );

  test("COVERAGE appends to one table", async () => {
    const COVERAGE = join(root, "coverage.tsv");
    for (const backend of [compiled, compiled]) await logged({ COVERAGE }, backend);
    const rows = ["add\tcpu\tf32\t2\tsmall\tstrided\t1", "transpose\tcpu\tf32\t2\tsmall\tcontiguous\t1"];
    expect(readFileSync(COVERAGE, "utf8").trim().split("\n").slice(1)).toEqual([...rows, ...rows]);
  });

  test.each([compiled, ...generated, ...drivers])(
    "KEEP_FILES keeps the IR and source of $name",
    async (backend) => {
      const KEEP_FILES = join(root, `kept ${backend.name}`);
      await logged({ KEEP_FILES }, backend);
      const extensions = readdirSync(KEEP_FILES).map((name) => name.split(".").at(-1));
      expect(extensions).toEqual(
        expect.arrayContaining([
          "ir",
          { cpu: "wasm", native: "s", vulkan: "spv", opencl: "cl", webgpu: "wgsl" }[backend.name],
        ]),
      );
    },
  );

  test.each(drivers.filter(({ name }) => name === "vulkan"))(
    "CACHE_DIR places the cache, and DISK_CACHE stops it",
    async (backend) => {
      const settings = { CACHE_DIR: join(root, "cache"), DEBUG: "cache" };
      const outcomes = async (more) =>
        new Set(
          (await logged({ ...settings, ...more }, backend))
            .filter((line) => line.startsWith("samebit-debug cache") && !line.includes("tuning"))
            .map((line) => line.split(" ")[2]),
        );
      expect(await outcomes()).toEqual(new Set(["miss", "store"]));
      expect(await outcomes()).toEqual(new Set(["hit"]));
      expect(await outcomes({ DISK_CACHE: "0" })).not.toContain("hit");
    },
  );
});

describe("under random settings of every switch, valid and not", () => {
  const junk = fc.constantFrom("", "12abc", "-1", "maybe", " , ", "99999999999999999999");
  const samples = {
    SAMEBIT_GEMM_TILE: ["128x128", "16x8", "1x1", "999x999"],
    SAMEBIT_GEMM_BLOCK: ["8x8", "2x8", "3x3"],
    SAMEBIT_DEVICES: ["cpu,native,vulkan,opencl,webgpu"],
  };
  function validValues({ name, kind, choices }) {
    if (kind === "flag") return fc.constantFrom("1", "off");
    if (kind === "integer")
      return name.endsWith("TIMEOUT_S")
        ? fc.constant("600")
        : fc.constantFrom("0", "1", "2", "7", "64", "4096");
    if (kind === "choice") return fc.constantFrom(...choices);
    if (kind === "choice-list") return fc.subarray([...choices]).map(String);
    return fc.constantFrom(...(samples[name] ?? ["0"]));
  }
  const setting = (declared) =>
    declared.kind === "path"
      ? fc.constant(join(root, `random-${declared.name}`))
      : fc.oneof({ arbitrary: validValues(declared), weight: 4 }, junk);
  const numbers = ({ limits }) =>
    Object.entries(limits).flatMap(([name, value]) => (name === "bindingAlignmentBytes" ? [] : value));

  test.each([compiled, checking, ...generated, ...drivers])(
    "the product's bits on $name never change, and no limit grows",
    async (backend) => {
      const declared = [...switches, ...(backend.plugin.switches ?? [])].flatMap((set) =>
        Object.values(set.switches),
      );
      const environments = fc.record(
        Object.fromEntries(declared.map((one) => [one.name, fc.option(setting(one), { freq: 2, nil: "" })])),
      );
      const values = (count) => Float32Array.from({ length: count }, (_, at) => Math.sin(at * at));
      const product = (runtime) =>
        digest(matmul(runtime.tensor(values(5 * 600), [5, 600]), runtime.tensor(values(600 * 6), [600, 6])));
      const expected = await product(await compiled.open());
      const [
        {
          devices: [hardware],
        },
      ] = await listDevices({ backends: [backend.plugin] });

      let ran = 0;
      const property = fc.asyncProperty(environments, async (drawn) => {
        // Mostly the backend stays visible, so that the run has a product to check.
        const environment = {
          ...drawn,
          ...prefixed({
            STRICT: "",
            ADDON_SANITIZE: "",
            ...(!["cpu", "native"].includes(backend.plugin.name) && { DISABLE_GPU: "", CPU_DEVICES: "" }),
          }),
        };
        const runtime = await createRuntime({ backends: [backend.plugin], environment, log() {} }).catch(
          (error) => {
            expect(error.message).toContain("hidden by SAMEBIT_");
          },
        );
        if (!runtime) return;
        const most = numbers(hardware.capabilities);
        expect(numbers(runtime.device.capabilities).filter((limit, at) => limit > most[at])).toEqual([]);
        expect(await product(runtime)).toBe(expected);
        await runtime.close();
        ran++;
      });
      const numRuns = { cpu: 60, checking: 25, native: 25, opencl: 3 }[backend.name] ?? 8;
      await fc.assert(property, { seed: 33, numRuns, endOnFailure: true });
      expect(ran).toBeGreaterThan(numRuns / 2);
    },
  );
});
