import { openDevice, runKernel, testContext } from "@samebit/harness";
import { availableParallelism } from "node:os";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cpu } from "../src/index.js";
import { currentHost } from "../src/runtime/host.js";
import { deviceOn, download, launchOf, upload } from "./devices.js";
import { churn, churned, endless, mirror, poke } from "./kernels.js";
import { differences, operandsOf, oracle, problemOf, productLaunch } from "./products.js";

const STRICT = { math: "strict" };
const LONG = 1_000_000;
const failsWith = (code) => expect.objectContaining({ name: "DeviceError", code });

async function open(options) {
  const device = await deviceOn(options);
  onTestFinished(() => device.close());
  return device;
}

async function openWith(variables) {
  const opened = await openDevice(cpu(), { context: testContext({ variables }) });
  onTestFinished(() => opened.device.close());
  return { ...opened, messages: () => opened.context.logs.map(({ message }) => message) };
}

async function churnOnce(device, rounds) {
  const [x] = await runKernel(device, churn, {
    arrays: [Uint32Array.of(1, 2)],
    scalars: [rounds],
    grid: [2, 1, 1],
  });
  expect([...x]).toEqual([churned(1, rounds), churned(2, rounds)]);
}

describe.each([
  ["no workers", { threads: 0, sharedMemory: false }],
  ["two workers", { threads: 2 }],
  ["five workers", { threads: 5 }],
])("with %s", (_, machine) => {
  test("calls take effect in order, though nobody waits", async () => {
    const device = await open(machine);
    const pipeline = await device.compile(churn, STRICT);
    const reads = [];
    for (let round = 0; round < 12; round++) {
      // The freed block is the next round's, and the large one makes the memory grow under the workers.
      const x = upload(device, Uint32Array.of(round, 0, 0, 0));
      device.allocate(2 ** 20 * (round + 1));
      const rounds = round % 3 === 0 ? LONG : 3;
      void device.submit([launchOf(pipeline, [x], [rounds])]);
      const bytes = new Uint8Array(Uint32Array.of(round).buffer);
      device.write(x.buffer, 4, bytes);
      bytes.fill(255);
      reads.push(
        download(device, x).then((got) => expect([...got]).toEqual([churned(round, rounds), round, 0, 0])),
      );
      device.free(x.buffer);
    }
    pipeline.release();
    await Promise.all(reads);
  });

  test("each launch sees all of the one before", async () => {
    const device = await open(machine);
    const pipeline = await device.compile(mirror, STRICT);
    const start = Uint32Array.from({ length: 100_000 }, (_, at) => at);
    const pair = [upload(device, start), upload(device, start)];
    const launches = Array.from({ length: 20 }, (_, at) =>
      launchOf(pipeline, at % 2 ? pair.toReversed() : pair, [start.length - 1], [start.length, 1, 1]),
    );
    for (let round = 0; round < 10; round++) void device.submit(launches);
    expect(
      differences(
        await download(device, pair[0]),
        start.map((value) => value + 200),
      ),
    ).toBe(0);
  });

  test("large work leaves the event loop free, and reports its times", async () => {
    const device = await open({ ...machine, timestamps: true });
    const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, new Uint32Array(64))];
    let turns = 0;
    const timer = setInterval(() => turns++);
    const times = await device.submit(
      [1, 3 * LONG].map((rounds) => launchOf(pipeline, [x], [rounds], [64, 1, 1])),
    );
    clearInterval(timer);
    expect(turns).toBeGreaterThan(1);
    expect(times).toEqual([expect.any(Number), expect.toSatisfy((time) => time > 0)]);
  });

  test("closing lets queued work finish, and refuses more", async () => {
    const device = await open(machine);
    const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, Uint32Array.of(1))];
    const work = [device.submit([launchOf(pipeline, [x], [LONG])]), download(device, x)];
    await device.close();
    expect((await Promise.all(work))[1][0]).toBe(churned(1, LONG));
    expect(() => device.allocate(16)).toThrow(failsWith("closed"));
    for (const call of [download(device, x), device.submit([]), device.compile(churn, STRICT)]) {
      await expect(call).rejects.toEqual(failsWith("closed"));
    }
  });

  test("a timeout fails all that waits", async () => {
    const device = await open({ ...machine, timeoutMs: 50 });
    const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, new Uint32Array(2 ** 20))];
    const waits = [
      device.submit([launchOf(pipeline, [x], [LONG / 10], [2 ** 20, 1, 1])]),
      download(device, x),
    ];
    await Promise.all(waits.map((wait) => expect(wait).rejects.toEqual(failsWith("timeout"))));
    await expect(device.submit([])).rejects.toEqual(failsWith("timeout"));
  });

  test.each([0, LONG])("a trap loses the device (after %i rounds)", async (rounds) => {
    const device = await open(machine);
    const [pipeline, x] = [await device.compile(poke, STRICT), upload(device, new Uint32Array(4))];
    const waits = [device.submit([launchOf(pipeline, [x], [2 ** 29, rounds])]), download(device, x)];
    await Promise.all(waits.map((wait) => expect(wait).rejects.toEqual(failsWith("device-lost"))));
  });
});

describe("workers", () => {
  async function stuck(options) {
    const device = await open(options);
    const [pipeline, x] = [await device.compile(endless, STRICT), upload(device, Uint32Array.of(2 ** 31))];
    return [device.submit([launchOf(pipeline, [x])]), download(device, x)];
  }

  test("an endless workgroup is stopped by the timeout", async () => {
    const waits = await stuck({ timeoutMs: 200 });
    await Promise.all(waits.map((wait) => expect(wait).rejects.toEqual(failsWith("timeout"))));
  });

  test("work that ended while the program held the event loop is no timeout", async () => {
    const device = await open({ timeoutMs: 1000 });
    const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, Uint32Array.of(1))];
    await new Promise(setImmediate);
    const work = device.submit([launchOf(pipeline, [x], [LONG])]);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    await expect(work).resolves.toBeUndefined();
  });

  function watchedHost() {
    const [real, threads] = [currentHost(), []];
    const startThread = (...setup) => threads[threads.push(real.startThread(...setup)) - 1];
    return { host: { ...real, startThread }, threads };
  }

  test("one that dies at work fails all that waits", async () => {
    const { host, threads } = watchedHost();
    const waits = await stuck({ host });
    setTimeout(() => threads[0].terminate(), 100);
    await Promise.all(waits.map((wait) => expect(wait).rejects.toEqual(failsWith("device-lost"))));
  });

  test("one that dies idle is replaced", async () => {
    const { host, threads } = watchedHost();
    const device = await open({ host });
    await churnOnce(device, LONG);
    await threads[0].terminate();
    await churnOnce(device, LONG);
    expect(threads).toHaveLength(4);
  });

  test("one that cannot start gives a typed error", async () => {
    const startThread = () => expect.fail("no threads here");
    const device = await open({ host: { ...currentHost(), startThread } });
    await expect(churnOnce(device, LONG)).rejects.toEqual(failsWith("device-lost"));
  });

  test("small work starts none", async () => {
    const { device, messages } = await openWith({});
    await churnOnce(device, 100);
    expect(messages()).toEqual([]);
  });

  test.each([0, 1, 1000])("SAMEBIT_THREADS=%i caps them", async (most) => {
    const { device, messages } = await openWith({ SAMEBIT_THREADS: String(most) });
    await churnOnce(device, LONG);
    expect(messages()).toEqual(
      most ? [`started ${Math.min(most, availableParallelism())} worker threads`] : [],
    );
  });

  test("SAMEBIT_POOL_IDLE_MS retires them, and they come back", async () => {
    const [brief, patient] = await Promise.all(
      ["0", "600000"].map((ms) => openWith({ SAMEBIT_THREADS: "1", SAMEBIT_POOL_IDLE_MS: ms })),
    );
    for (let round = 1; round <= 2; round++) {
      await churnOnce(patient.device, LONG);
      await churnOnce(brief.device, LONG);
      await vi.waitFor(() => expect(brief.messages()).toHaveLength(2 * round), { timeout: 900 });
    }
    expect(brief.messages().at(-1)).toBe("retired 1 worker threads");
    expect(patient.messages()).toEqual(["started 1 worker threads"]);
  });
});

describe("memory", () => {
  test("code, scratch and operands work past 2 GiB", async () => {
    const device = await open();
    device.allocate(3.5 * 2 ** 30);
    await churnOnce(device, 1);
    await churnOnce(device, LONG);
    const problem = problemOf(20, 30, 600);
    const launch = await productLaunch(device, problem);
    expect(launch.buffers[0].buffer.address).toBeGreaterThan(2 ** 31);
    await device.submit([launch]);
    const result = await download(device, launch.buffers[2], Float32Array);
    expect(differences(result, oracle(problem, operandsOf(problem)))).toBe(0);
  });

  test("running out is a typed error, and the device carries on", async () => {
    const device = await open();
    const corpus = () => device.allocate(1_000_000 * 384 * 4);
    const [first] = [corpus(), corpus()];
    expect(corpus).toThrow(failsWith("out-of-memory"));
    await churnOnce(device, LONG);
    device.free(first);
    device.free(first);
    expect(corpus().address).toBe(first.address);
    expect(corpus).toThrow(failsWith("out-of-memory"));
  });
});

test("a grid past the limit is refused, and the device carries on", async () => {
  const device = await open();
  const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, new Uint32Array(4))];
  await expect(device.submit([launchOf(pipeline, [x], [1], [1, 2 ** 16, 2 ** 16])])).rejects.toThrow(
    /at most/,
  );
  await churnOnce(device, 1);
});

test("the checking mode reports what the compiled one lets pass", async () => {
  const { device, capabilities } = await openDevice(cpu({ checking: true }));
  expect(capabilities).toMatchObject({ checksAccesses: true, limits: { bindingAlignmentBytes: 1 } });
  const run = runKernel(device, poke, { arrays: [new Uint32Array(4)], scalars: [4, 0] });
  await expect(run).rejects.toEqual(failsWith("kernel-fault"));
});

test("a kernel's files can be kept", async () => {
  const [device, kept] = [await open(), {}];
  await device.compile(churn, { ...STRICT, keep: (extension, contents) => (kept[extension] = contents) });
  expect(kept.wat).toBe(device.source(churn, STRICT));
  expect(WebAssembly.validate(kept.wasm)).toBe(true);
});
