import { availableParallelism } from "node:os";
import { testContext } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { native } from "../src/index.js";
import { costly, download, failsWith, hasDevice, launchOf, open, STRICT, upload } from "./devices.js";
import { churn, churned, endless, mirror, tally } from "./kernels.js";

const LONG = 1_000_000;
const counting = (length) => Uint32Array.from({ length }, (_, at) => at);

describe.runIf(hasDevice).each([0, 1, 2, 7])("with %i threads", (threads) => {
  test("calls take effect in order, however seldom anyone waits", async () => {
    const device = await open({ threads });
    const [small, mirroring] = [await device.compile(churn, STRICT), await device.compile(mirror, STRICT)];
    const LENGTH = 8;
    const index = fc.nat(2);
    const call = fc.oneof(
      fc.record({ kind: fc.constantFrom("read", "write", "replace", "mirror", "wait"), index }),
      fc.record({ kind: fc.constant("churn"), index, rounds: fc.constantFrom(1, 20_000) }),
    );
    const property = fc.asyncProperty(fc.array(call, { maxLength: 60, size: "max" }), async (calls) => {
      const models = [0, 1, 2].map(() => counting(LENGTH));
      const ranges = models.map((model) => upload(device, model));
      const waits = [];
      const check = (at) => {
        const expected = models[at].slice();
        waits.push(download(device, ranges[at]).then((words) => expect(words).toEqual(expected)));
      };
      for (const [turn, { kind, index: at, rounds }] of calls.entries()) {
        const from = (at + 1) % 3;
        if (kind === "read") check(at);
        else if (kind === "wait") await Promise.all(waits);
        else if (kind === "write") {
          const bytes = new Uint8Array(Uint32Array.of((models[at][3] = turn)).buffer);
          device.write(ranges[at].buffer, 12, bytes);
          bytes.fill(255);
        } else if (kind === "replace") {
          device.free(ranges[at].buffer);
          ranges[at] = upload(device, models[at].fill(turn));
        } else if (kind === "churn") {
          const pipeline = rounds > 1 ? costly(small) : small;
          waits.push(device.submit([launchOf(pipeline, [ranges[at]], [rounds], [LENGTH, 1, 1])]));
          models[at] = models[at].map((word) => churned(word, rounds));
        } else {
          const buffers = [ranges[from], ranges[at]];
          waits.push(device.submit([launchOf(mirroring, buffers, [LENGTH - 1], [LENGTH, 1, 1])]));
          models[at] = models[from].toReversed().map((word) => word + 1);
        }
      }
      [0, 1, 2].forEach(check);
      for (const { buffer } of ranges) device.free(buffer);
      await Promise.all(waits);
    });
    await fc.assert(property, { seed: 3, numRuns: 30 });
  });

  test("each workgroup of any grid runs once", async () => {
    const device = await open({ threads });
    const pipeline = costly(await device.compile(tally, STRICT));
    const size = fc.integer({ min: 1, max: 70 });
    const examples = [[[1, 1, 1]], [[1, 1, 70_001]], [[1, 32_769, 1]], [[100_003, 1, 2]], [[32_768, 1, 1]]];
    const property = fc.asyncProperty(fc.tuple(size, size, size), async (grid) => {
      const count = grid[0] * grid[1] * grid[2];
      const x = upload(device, new Uint32Array(count + 4));
      void device.submit([launchOf(pipeline, [x], grid.slice(0, 2), grid)]);
      const words = await download(device, x);
      device.free(x.buffer);
      expect(words.findIndex((word, at) => word !== (at < count ? 1 : 0))).toBe(-1);
    });
    await fc.assert(property, { seed: 4, numRuns: 40, examples });
  });

  test("each launch sees all of the one before, in submissions that overfill the ring", async () => {
    const device = await open({ threads });
    const alone = await device.compile(mirror, STRICT);
    const [shared, start] = [costly(alone), counting(61)];
    const pair = [upload(device, start), upload(device, start)];
    const launches = Array.from({ length: 20_000 }, (_, at) =>
      launchOf(at % 7 < 2 ? alone : shared, at % 2 ? pair.toReversed() : pair, [60], [61, 1, 1]),
    );
    for (const count of [20_000, 2, 9000]) void device.submit(launches.slice(0, count));
    expect(await download(device, pair[0])).toEqual(start.map((value) => value + 29_002));
  });

  test("a kernel may need more scratch memory than the work that is running", async () => {
    const device = await open({ threads });
    const LENGTH = 2 ** 18;
    const reversing = buildKernel({ name: "reversing", workgroupSize: 1 }, (k) => {
      const [x, held] = [k.output("x", "u32"), k.shared("held", "u32", LENGTH)];
      const first = k.workgroupId.x.mul(LENGTH);
      k.for(LENGTH, (at) => held.store(at, x.load(first.add(at))));
      k.for(LENGTH, (at) => x.store(first.add(at), held.load(k.u32(LENGTH - 1).sub(at))));
    });
    const [x, y] = [upload(device, counting(4 * LENGTH)), upload(device, counting(4))];
    const [first, second] = [await device.compile(churn, STRICT), await device.compile(reversing, STRICT)];
    void device.submit([launchOf(first, [y], [LONG], [4, 1, 1])]);
    void device.submit([launchOf(second, [x], [], [4, 1, 1])]);
    expect((await download(device, x)).findIndex((word, at) => word !== (at ^ (LENGTH - 1)))).toBe(-1);
    expect((await download(device, y))[3]).toBe(churned(3, LONG));
  });

  test("a tiny submission runs within the call, and large work leaves the event loop free", async () => {
    const device = await open({ threads, timestamps: true });
    const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, new Uint32Array(64))];
    let turns = 0;
    const count = () => (turns++, (immediate = setImmediate(count)));
    let immediate = setImmediate(count);
    await device.submit([launchOf(pipeline, [x], [10], [64, 1, 1])]);
    expect(turns).toBe(0);
    const startMs = performance.now();
    const times = await device.submit(
      [1, LONG].map((rounds) => launchOf(pipeline, [x], [rounds], [64, 1, 1])),
    );
    clearImmediate(immediate);
    expect(turns).toBeGreaterThan(1);
    // No processor steps the generator in a twentieth of a nanosecond.
    expect(times[1]).toBeGreaterThan((64 * LONG * 0.05) / 1000 / Math.max(1, threads));
    expect(times[0] + times[1]).toBeLessThan((performance.now() - startMs) * 1000);
  });

  test("closing lets queued work finish, and later frees do nothing", async () => {
    const device = await open({ threads });
    const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, Uint32Array.of(1))];
    const work = [device.submit([launchOf(pipeline, [x], [10 * LONG])]), download(device, x)];
    pipeline.release();
    await device.close();
    expect((await Promise.all(work))[1][0]).toBe(churned(1, 10 * LONG));
    device.free(x.buffer);
    pipeline.release();
    await expect(download(device, x)).rejects.toEqual(failsWith("closed"));
  });

  test("a timeout fails all that waits, and ends the work", async () => {
    const device = await open({ threads, timeoutMs: 50 });
    const x = upload(device, new Uint32Array(2 ** 20).fill(2 ** 31));
    // The calling thread can stop only between workgroups.
    const pipeline = await device.compile(threads > 0 ? endless : churn, STRICT);
    const launch = launchOf(pipeline, [x], threads > 0 ? [] : [LONG / 10], [2 ** 20, 2 ** 20, 1]);
    const waits = [device.submit([launch, launch]), download(device, x)];
    device.free(x.buffer);
    pipeline.release();
    await Promise.all(waits.map((wait) => expect(wait).rejects.toEqual(failsWith("timeout"))));
    await expect(device.submit([])).rejects.toEqual(failsWith("timeout"));
    await device.close();
  });
});

describe.runIf(hasDevice)("a device", () => {
  test("work that ended while the program held the event loop is no timeout", async () => {
    const device = await open({ timeoutMs: 400 });
    const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, Uint32Array.of(1))];
    const work = device.submit([launchOf(costly(pipeline), [x], [LONG])]);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
    await expect(work).resolves.toBeUndefined();
  });

  test("many devices work at once, and one that is stuck holds up no other", async () => {
    const stuck = await open({ timeoutMs: 1000 });
    const forever = launchOf(await stuck.compile(endless, STRICT), [upload(stuck, Uint32Array.of(2 ** 31))]);
    const failure = expect(stuck.submit([forever])).rejects.toEqual(failsWith("timeout"));
    const seeds = [...counting(20)];
    await Promise.all(
      seeds.map(async (seed) => {
        const device = await open();
        const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, Uint32Array.of(seed))];
        void device.submit([launchOf(costly(pipeline), [x], [LONG])]);
        expect((await download(device, x))[0]).toBe(churned(seed, LONG));
      }),
    );
    await failure;
  });

  test("it shows and keeps a kernel's code, with the compiler's figures", async () => {
    const device = await open();
    const kept = {};
    const { statistics } = await device.compile(churn, {
      ...STRICT,
      keep: (kind, data) => (kept[kind] = data),
    });
    expect(kept.s).toBe(device.source(churn, STRICT));
    expect(kept.s).toContain("ret");
    expect(statistics.codeBytes).toBe(kept.bin.length);
  });

  test("a fault of the compiler, or a grid that cannot be counted, fails one call", async () => {
    const broken = await open({ compile: () => JSON.parse("{") });
    await expect(broken.compile(churn, STRICT)).rejects.toEqual(failsWith("compile-failed"));
    const device = await open();
    const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, Uint32Array.of(7))];
    const launch = launchOf(pipeline, [x], [1], [2 ** 30, 2 ** 30, 1]);
    await expect(device.submit([launch])).rejects.toEqual(failsWith("driver"));
    expect([...(await download(device, x))]).toEqual([7]);
  });
});

describe.runIf(hasDevice)("switches", () => {
  const capabilitiesWith = async (variables) =>
    (await native().probe(testContext({ variables }))).adapters[0].capabilities;

  test("SAMEBIT_NATIVE_ISA only narrows", async () => {
    const driverWith = async (set) => (await capabilitiesWith({ SAMEBIT_NATIVE_ISA: set })).driver;
    expect(await driverWith("avx2")).toBe("x86-64 avx2");
    expect(await driverWith("avx2-vnni")).toMatch(/^x86-64 avx2/);
    expect(await driverWith("avx512")).not.toContain("avx512-vnni");
    expect(await driverWith("avx512-vnni")).toBe(await driverWith(""));
  });

  test("SAMEBIT_THREADS only lowers", async () => {
    const unitsWith = async (most) => (await capabilitiesWith({ SAMEBIT_THREADS: most })).computeUnits;
    expect([await unitsWith("0"), await unitsWith("1")]).toEqual([1, 1]);
    expect(await unitsWith("100000")).toBeLessThanOrEqual(availableParallelism());
  });
});
