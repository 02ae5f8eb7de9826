import fc from "fast-check";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { deviceOn, download, launchOf, upload } from "./devices.js";
import { churn, churned, endless } from "./kernels.js";
import { differences, operandsOf, oracle, problemOf, productLaunch } from "./products.js";

const STRICT = { math: "strict" };
const MIB = 2 ** 20;
const LONG = 1_000_000;

async function open(options) {
  const device = await deviceOn(options);
  onTestFinished(() => device.close());
  return device;
}

describe.each(["0", "2"])("with SAMEBIT_THREADS=%s", (threads) => {
  async function growthMiB(program) {
    const { stdout } = await promisify(execFile)(process.execPath, [
      "test/resident-memory.js",
      program,
      threads,
    ]);
    return Number.parseFloat(stdout);
  }

  test("closed devices of 256 MiB give their memory back, though the program holds them", async () => {
    expect(await growthMiB("closing")).toBeLessThan(128);
  });

  test("800 MiB of uploads with no await do not pile up", async () => {
    expect(await growthMiB("uploading")).toBeLessThan(300);
  });
});

describe("a block that fits beside those in use can be allocated", () => {
  test("after 2,000 MiB were freed below code and buffers that queued work uses", async () => {
    const device = await open();
    const large = device.allocate(2000 * MIB);
    // Growth leaves no room to spare, so all else lies above the large block.
    const pipeline = await device.compile(churn, STRICT);
    const x = upload(
      device,
      new Uint32Array(5 * MIB).map((_, at) => at),
    );
    const problem = problemOf(8, 300, 100);
    const product = await productLaunch(device, problem);
    const work = [launchOf(pipeline, [x], [LONG]), product, product];
    void device.submit(work);
    void device.submit(work);
    device.free(large);

    const larger = device.allocate(2200 * MIB);
    expect(x.buffer.address).toBeLessThan(MIB);
    // This lands where `x` was.
    device.write(larger, 1970 * MIB, new Uint8Array(40 * MIB).fill(255));
    void device.submit(work);
    const expected = new Uint32Array(5 * MIB).map((_, at) => at || churned(0, 3 * LONG));
    expect(differences(await download(device, x), expected)).toBe(0);
    const result = await download(device, product.buffers[2], Float32Array);
    expect(differences(result, oracle(problem, operandsOf(problem)))).toBe(0);
  });

  test("but nothing moves for one that does not", async () => {
    const device = await open();
    const [first, second] = [device.allocate(MIB), device.allocate(2000 * MIB)];
    device.free(first);
    expect(() => device.allocate(2200 * MIB)).toThrow(expect.objectContaining({ code: "out-of-memory" }));
    expect(second.address).toBe(MIB);
  });
});

describe("writes behind running work", () => {
  async function stuck() {
    const device = await open({ timeoutMs: 300 });
    const [pipeline, x] = [await device.compile(endless, STRICT), upload(device, Uint32Array.of(2 ** 31))];
    const failed = expect(device.submit([launchOf(pipeline, [x])])).rejects.toMatchObject({
      code: "timeout",
    });
    return { device, pipeline, x, failed };
  }

  test("are not copied where that work does not reach", async () => {
    const { device, failed } = await stuck();
    const [buffer, bytes] = [device.allocate(4 * MIB), new Uint8Array(4 * MIB)];
    const before = process.memoryUsage().arrayBuffers;
    for (let round = 0; round < 20; round++) device.write(buffer, 0, bytes);
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(4 * MIB);
    await failed;
  });

  test("return though the work never ends", async () => {
    const { device, pipeline, x, failed } = await stuck();
    const range = upload(device, new Uint8Array(16 * MIB));
    device.submit([launchOf(pipeline, [range])]).catch(() => undefined);
    for (let round = 0; round < 4; round++) device.write(range.buffer, 0, new Uint8Array(16 * MIB));
    await expect(download(device, x)).rejects.toMatchObject({ code: "timeout" });
    await failed;
  });

  test.each([0, 2])("keep their order while the writer catches up (%i workers)", async (threads) => {
    const device = await open({ threads, timestamps: true });
    const [pipeline, values] = [await device.compile(churn, STRICT), new Uint32Array(2 * MIB)];
    const [x, checks] = [upload(device, values), []];
    for (let round = 0; round < 16; round++) {
      device.write(x.buffer, 0, new Uint8Array(values.fill(round).buffer));
      const [times, read] = [
        device.submit([launchOf(pipeline, [x], [LONG])]),
        download(device, { ...x, sizeBytes: 8 }),
      ];
      checks.push(
        expect(times).resolves.toEqual([expect.any(Number)]),
        expect(read).resolves.toEqual(Uint32Array.of(churned(round, LONG), round)),
      );
    }
    await Promise.all(checks);
  });

  test("agree with doing each call in turn, as buffers come and go", async () => {
    const device = await open();
    const pipeline = await device.compile(churn, STRICT);
    const kind = fc.constantFrom("replace", "write", "write", "launch", "read");
    const action = fc.record({ kind, slot: fc.nat(2), from: fc.nat(), length: fc.nat() });
    const property = fc.asyncProperty(fc.array(action, { maxLength: 30, size: "max" }), async (actions) => {
      const make = (length, value) => {
        const model = new Uint32Array(4 + 4 * (length % 16_000)).fill(value);
        return { model, range: upload(device, model) };
      };
      const [slots, wrong] = [[9000, 3, 15_000].map(make), []];
      const check = ({ model, range }) => {
        const expected = model.slice();
        wrong.push(download(device, range).then((got) => differences(got, expected)));
      };
      for (const [at, { kind, slot, from, length }] of actions.entries()) {
        const { model, range } = slots[slot];
        if (kind === "replace") {
          device.free(range.buffer);
          slots[slot] = make(length, at);
        } else if (kind === "write") {
          const first = from % model.length;
          const part = model.subarray(first, first + 1 + (length % model.length)).fill(at);
          device.write(range.buffer, 4 * first, new Uint8Array(part.buffer, 4 * first, part.byteLength));
        } else if (kind === "launch") {
          // Large enough for the workers, so the queue stays busy until the calls end.
          const rounds = Math.ceil(400_000 / model.length);
          void device.submit([launchOf(pipeline, [range], [rounds], [model.length, 1, 1])]);
          model.set(model.map((value) => churned(value, rounds)));
        } else check(slots[slot]);
      }
      slots.forEach(check);
      for (const { range } of slots) device.free(range.buffer);
      expect(Math.max(...(await Promise.all(wrong)))).toBe(0);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});
