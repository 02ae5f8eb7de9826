// Decisions that need no driver: sub-allocation, barriers, capabilities, and a queue whose device fails.

import fc from "fast-check";
import { expect, test } from "vitest";
import { capabilitiesOf, floatSupport } from "../dist/adapters.js";
import { Arena } from "../dist/arena.js";
import { CommandList } from "../dist/commands.js";
import { openDevice } from "../dist/device.js";

const MIB = 2 ** 20;
const overlap = (a, b) =>
  a.buffer === b.buffer &&
  a.offsetBytes < b.offsetBytes + b.sizeBytes &&
  b.offsetBytes < a.offsetBytes + a.sizeBytes;

function heap(capacityBytes = Infinity) {
  const blocks = new Map();
  let last = 0;
  const heldBytes = () => [...blocks.values()].reduce((sum, size) => sum + size, 0);
  const create = (sizeBytes) => {
    if (heldBytes() + sizeBytes > capacityBytes) throw new Error("full");
    blocks.set(++last, sizeBytes);
    return last;
  };
  return { blocks, heldBytes, create, destroy: (buffer) => expect(blocks.delete(buffer)).toBe(true) };
}

test("regions are aligned, inside their blocks and apart, and all memory comes back", () => {
  const size = fc.oneof(fc.integer({ min: 1, max: 5000 }), fc.integer({ min: 1, max: 100 * MIB }));
  const steps = fc.array(fc.record({ size, frees: fc.boolean() }), { maxLength: 80, size: "max" });
  fc.assert(
    fc.property(steps, (list) => {
      const source = heap();
      const arena = new Arena(source, 8 * MIB);
      const live = [];
      for (const { size, frees } of list) {
        if (frees && live.length > 0) arena.free(live.splice(size % live.length, 1)[0]);
        const region = arena.allocate(size);
        expect(region.offsetBytes % 256).toBe(0);
        expect(region.offsetBytes + size).toBeLessThanOrEqual(source.blocks.get(region.buffer));
        expect(live.some((other) => overlap(region, other))).toBe(false);
        live.push(region);
      }
      for (const region of live) arena.free(region);
      expect(source.heldBytes()).toBeLessThanOrEqual(8 * MIB);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("small regions share a block, and freed neighbours merge", () => {
  const source = heap();
  const arena = new Arena(source, 64 * MIB);
  const regions = Array.from({ length: 4096 }, () => arena.allocate(1024));
  for (const parity of [0, 1]) regions.forEach((region, at) => at % 2 === parity && arena.free(region));
  arena.allocate(4 * MIB);
  expect(source.blocks.size).toBe(1);
});

test("idle blocks are given back before memory is said to have run out", () => {
  const arena = new Arena(heap(10 * MIB), 64 * MIB);
  arena.free(arena.allocate(6 * MIB));
  arena.allocate(9 * MIB);
  arena.allocate(MIB);
  expect(() => arena.allocate(16)).toThrow("full");
});

test("a barrier is placed exactly where ranges conflict", () => {
  const access = fc.record({
    buffer: fc.nat(1),
    offsetBytes: fc.nat(60),
    sizeBytes: fc.integer({ min: 1, max: 6 }),
    writes: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(fc.array(access, { maxLength: 3 }), { maxLength: 40, size: "max" }), (launches) => {
      const list = new CommandList();
      let [since, barriers] = [[], 0];
      for (const bindings of launches) {
        if (bindings.some((a) => since.some((b) => (a.writes || b.writes) && overlap(a, b)))) {
          [since, barriers] = [[], barriers + 1];
        }
        since.push(...bindings);
        list.dispatch(1, [1, 1, 1], bindings, new Uint32Array());
        expect(list.barrierCount).toBe(barriers);
      }
    }),
    { seed: 2 },
  );
});

test("a float control is dropped where the device ties it to a width that lacks it", () => {
  const facts = {
    shaderFloat16: true,
    shaderFloat64: true,
    shaderDenormPreserveFloat32: true,
    shaderDenormPreserveFloat64: true,
  };
  const preserved = (denormBehaviorIndependence) =>
    Object.values(floatSupport({ ...facts, denormBehaviorIndependence })).map(
      (width) => width.denormPreserve,
    );
  expect(preserved(1)).toEqual([false, true, true]);
  expect(preserved(0)).toEqual([false, true, false]);
  expect(preserved(2)).toEqual([false, false, false]);
});

test("only matrix shapes that the IR has and the device can store are offered", () => {
  const shape = (AType, CType) => ({
    MSize: 16,
    NSize: 8,
    KSize: 32,
    AType,
    BType: AType,
    CType,
    ResultType: CType,
  });
  const matrixShapes = [shape(0, 0), shape(0, 1), shape(3, 5), shape(7, 9), shape(1000141000, 1)];
  const facts = { matrixShapes, shaderFloat16: true, shaderInt16: true, storageBuffer16BitAccess: true };
  expect(capabilitiesOf(facts).matrixShapes).toEqual([
    { m: 16, n: 8, k: 32, operand: "f16", accumulator: "f32" },
  ]);
});

test("the count of multiprocessors is passed on where the driver tells it", () => {
  expect(capabilitiesOf({ matrixShapes: [], computeUnits: 132 }).computeUnits).toBe(132);
  expect(capabilitiesOf({ matrixShapes: [], computeUnits: 0 })).not.toHaveProperty("computeUnits");
});

/** Finishes each batch at once. Like the addon, it frees no memory while a batch is not retired. */
function promptDevice(capacityBytes) {
  const memory = heap(capacityBytes);
  const destroyed = [];
  const native = {
    unretired: 0,
    createBuffer: (sizeBytes, staging) => (staging ? 0 : memory.create(sizeBytes)),
    destroyBuffer: (buffer) => (native.unretired > 0 ? destroyed.push(buffer) : memory.destroy(buffer)),
    writeStaging() {},
    submit: () => native.unretired++,
    waitForOldest: async () => true,
    retire() {
      const done = Array(native.unretired).fill([]);
      native.unretired = 0;
      destroyed.splice(0).forEach(memory.destroy);
      return done;
    },
    close: () => true,
  };
  return native;
}

const openOn = (native, options = {}) => {
  const addon = { openDevice: () => native, takeValidationMessages: () => [] };
  return openDevice({ addon, facts: {}, switches: {}, options }, 0);
};

test("a program that never yields holds few finished batches", async () => {
  const native = promptDevice();
  const device = await openOn(native);
  const finished = Array.from({ length: 1000 }, () => device.submit([]));
  expect(native.unretired).toBeLessThanOrEqual(8);
  await Promise.all([...finished, device.close()]);
});

test("a program that never yields gets back the memory of finished batches", async () => {
  const device = await openOn(promptDevice(300 * MIB));
  const first = device.allocate(200 * MIB);
  device.write(first, 0, new Uint8Array(4));
  device.free(first);
  expect(device.allocate(200 * MIB).sizeBytes).toBe(200 * MIB);
  await device.close();
});

test("uploads reuse staging memory while the device keeps up, and give back a backlog's", async () => {
  const [prompt, memory] = [promptDevice(), heap()];
  let busy = false;
  const device = await openOn({
    ...prompt,
    createBuffer: (sizeBytes, staging) => (staging ? memory.create(sizeBytes) : 0),
    destroyBuffer: memory.destroy,
    retire: () => (busy ? [] : prompt.retire()),
  });
  const [buffer, bytes] = [device.allocate(4 * MIB), new Uint8Array(4 * MIB)];
  const uploadMany = () => {
    for (let count = 0; count < 100; count++) device.write(buffer, 0, bytes);
    return memory.heldBytes() / MIB;
  };
  expect(uploadMany()).toBe(4);
  busy = true;
  expect(uploadMany()).toSatisfy((heldMiB) => heldMiB >= 400 && heldMiB <= 400 + 64);
  busy = false;
  await device.submit([]);
  expect(memory.heldBytes() / MIB).toBeLessThanOrEqual(64);
  await device.close();
});

test("a wait that finds no thread in Node's pool is no timeout", async () => {
  let resolve;
  const threadIsFree = new Promise((free) => (resolve = free));
  const device = await openOn({ ...promptDevice(), waitForOldest: () => threadIsFree }, { timeoutMs: 20 });
  await expect(device.submit([])).resolves.toBeUndefined();
  resolve(true);
  await device.close();
});

test.for(["submit", "waitForOldest", "retire"])(
  "a device lost in %s rejects all who wait, then and later",
  async (call) => {
    const lose = () => {
      throw Object.assign(new Error("a call failed: VK_ERROR_DEVICE_LOST"), { code: "VK_ERROR_DEVICE_LOST" });
    };
    const device = await openOn({ ...promptDevice(), retire: () => [], [call]: lose });
    const outcomes = await Promise.allSettled([device.submit([]), device.submit([])]);
    expect(outcomes.map(({ reason }) => reason.code)).toEqual(["device-lost", "device-lost"]);
    await expect(device.submit([])).rejects.toThrow("VK_ERROR_DEVICE_LOST");
    await device.close();
  },
);
