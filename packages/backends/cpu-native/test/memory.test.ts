import { readFileSync } from "node:fs";
import { totalmem } from "node:os";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Heap } from "../src/heap.js";
import {
  costly,
  download,
  failsWith,
  hasDevice,
  launchOf,
  onLinux,
  open,
  STRICT,
  upload,
} from "./devices.js";
import { churn, churned } from "./kernels.js";

const [MIB, GIB] = [2 ** 20, 2 ** 30];

/** The lines that Linux gives for the mapping at an address, if there is one. */
function mappingAt(address) {
  return readFileSync("/proc/self/smaps", "utf8")
    .split(/^(?=[0-9a-f]+-)/m)
    .find((text) => {
      const [start, end] = text.split(/[- ]/, 2).map((digits) => Number.parseInt(digits, 16));
      return start <= address && address < end;
    });
}

test.runIf(hasDevice)(
  "the heap's buffers are aligned and apart, and it keeps little once they are freed",
  () => {
    const size = fc.tuple(fc.integer({ min: 1, max: 40 }), fc.constantFrom(16, 400, 16_000, 80_000));
    const step = fc.oneof(fc.record({ size }), fc.record({ size }), fc.record({ freed: fc.nat() }));
    const property = fc.property(fc.array(step, { maxLength: 300, size: "max" }), (steps) => {
      const mapped = new Set();
      let next = 0;
      const heap = new Heap({
        map(sizeBytes) {
          const mapping = { address: (next += GIB), sizeBytes };
          mapped.add(mapping);
          return mapping;
        },
        unmap: (mapping) => expect(mapped.delete(mapping)).toBe(true),
      });
      const live = [];
      for (const { size, freed } of steps) {
        if (size) live.push(heap.allocate(size[0] * size[1]));
        else if (live.length > 0) heap.free(live.splice(freed % live.length, 1)[0]);
      }
      const endOf = ({ address, sizeBytes }) => address + sizeBytes;
      const isSound = (buffer, at, sorted) =>
        buffer.address % 64 === 0 &&
        (at === 0 || endOf(sorted[at - 1]) <= buffer.address) &&
        [...mapped].some((mapping) => mapping.address <= buffer.address && endOf(buffer) <= endOf(mapping));
      expect(live.toSorted((a, b) => a.address - b.address).every(isSound)).toBe(true);
      for (const buffer of live) heap.free(buffer);
      expect([...mapped].reduce((sum, { sizeBytes }) => sum + sizeBytes, 0)).toBeLessThan(17 * MIB);
    });
    fc.assert(property, { seed: 6, numRuns: 60 });
  },
);

describe.runIf(hasDevice)("a device", () => {
  test("binds a range that lies beyond 4 GiB", async () => {
    const device = await open();
    const [buffer, offsetBytes] = [device.allocate(4 * GIB + MIB), 4 * GIB + 64];
    const pipeline = costly(await device.compile(churn, STRICT));
    const words = Uint32Array.of(1, 2, 3, 4);
    const launch = launchOf(pipeline, [{ buffer, offsetBytes, sizeBytes: 16 }], [1], [4, 1, 1]);
    void device.submit([launch]);
    device.write(buffer, offsetBytes, new Uint8Array(words.buffer));
    void device.submit([launch]);
    await device.read(buffer, offsetBytes, new Uint8Array(words.buffer));
    expect([...words]).toEqual([1, 2, 3, 4].map((word) => churned(word, 1)));
  });

  test.for([0, 2])("with %i threads, uploads that outrun it hold little", async (threads) => {
    const device = await open({ threads });
    const pipeline = await device.compile(churn, STRICT);
    const words = new Uint32Array(2 * MIB);
    const x = upload(device, words);
    const startBytes = process.memoryUsage.rss();
    let peakBytes = 0;
    for (let turn = 1; turn <= 60; turn++) {
      device.write(x.buffer, 0, new Uint8Array(words.fill(turn).buffer));
      void device.submit([launchOf(pipeline, [x], [10_000_000])]);
      peakBytes = Math.max(peakBytes, process.memoryUsage.rss());
    }
    expect([...(await download(device, x)).subarray(0, 2)]).toEqual([churned(60, 10_000_000), 60]);
    expect(peakBytes - startBytes).toBeLessThan(128 * MIB);
  });
});

describe.runIf(onLinux)("on Linux", () => {
  test("memory that is promised and not yet touched counts as taken", async () => {
    const device = await open();
    const swapBytes = 1024 * /SwapTotal: +(\d+)/.exec(readFileSync("/proc/meminfo", "utf8"))[1];
    const held = [];
    expect(() => {
      while (held.length * GIB <= totalmem() + swapBytes) held.push(device.allocate(GIB));
    }).toThrow(failsWith("out-of-memory"));
    for (const buffer of held) device.free(buffer);
    expect(device.allocate(GIB).sizeBytes).toBe(GIB);
  });

  test("a large buffer may have huge pages, and its pages go back once its work is done", async () => {
    const device = await open();
    const [pipeline, x] = [await device.compile(churn, STRICT), upload(device, new Uint32Array(4 * MIB))];
    const { address } = x.buffer;
    expect(address % (2 * MIB)).toBe(0);
    if (/^AnonHugePages/m.test(readFileSync("/proc/meminfo", "utf8")))
      expect(mappingAt(address)).toMatch(/^VmFlags:.* hg/m);
    expect(mappingAt(pipeline.address)).toContain(" r-xp ");

    const work = device.submit([launchOf(pipeline, [x], [10_000_000])]);
    device.free(x.buffer);
    pipeline.release();
    expect([mappingAt(address), mappingAt(pipeline.address)]).not.toContain(undefined);
    await work;
    // Something else may have been mapped there since.
    expect(mappingAt(address) ?? "").not.toMatch(/^VmFlags:.* hg/m);
    expect(mappingAt(pipeline.address) ?? "").not.toContain(" r-xp ");
  });
});
