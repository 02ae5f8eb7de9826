// A weight that only products read exists only as panels. Nothing but memory may show it.

import { cpu } from "@samebit/cpu-reference";
import { DeviceError } from "@samebit/plugin-api";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { add, cast, compile, createRuntime, gather, matmul, relu, slice } from "../src/index.js";
import { reshape, transpose, writeRows } from "../src/index.js";
import { backends, compiled } from "./backends.js";
import { faulty } from "./faulty.js";

const MIB = 2 ** 20;
const packing = backends.filter(({ name }) => ["cpu", "native", "opencl"].includes(name));

/** Small integers, which every type holds. */
function matrix(runtime, shape, seed = 0, dtype = "f32") {
  const values = new Float32Array(shape.reduce((count, size) => count * size));
  for (let at = 0; at < values.length; at++) values[at] = (Math.imul(at + seed, 0x9e3779b1) >> 29) + 1;
  return runtime.tensor(values, shape, { dtype });
}

const isPacked = ({ memory: { storage } }) => storage.panels !== undefined && storage.buffer === undefined;

/** `held` follows the memory that the device has given out. */
async function openWatched(plugin = cpu()) {
  const { faults, plugin: watched } = faulty(plugin);
  const runtime = await createRuntime({ backends: [watched] });
  onTestFinished(() => runtime.close().catch(() => undefined));
  const held = { bytes: 0, peakBytes: 0, allocatedBytes: 0, limitBytes: Infinity };
  faults.allocate = (device, sizeBytes) => {
    if (held.bytes + sizeBytes > held.limitBytes) throw new DeviceError("out-of-memory", "No room");
    held.peakBytes = Math.max(held.peakBytes, (held.bytes += sizeBytes));
    held.allocatedBytes += sizeBytes;
    return device.allocate(sizeBytes);
  };
  faults.free = (device, buffer) => {
    held.bytes -= buffer.sizeBytes;
    device.free(buffer);
  };
  return { runtime, faults, held };
}

describe("a model", () => {
  test.each([
    ["compiled", compile, "f32"],
    ["plain", (body) => body, "f32"],
    ["compiled, with f16 weights", compile, "f16"],
  ])("takes its weights' memory once, from its first run on: %s", async (_, transform, dtype) => {
    const { runtime, held } = await openWatched();
    const zeros = new (dtype === "f16" ? Uint16Array : Float32Array)(512 * 512);
    const weights = Array.from({ length: (32 * MIB) / zeros.byteLength }, () =>
      runtime.tensor(zeros, [512, 512], { dtype }),
    );
    const layer = (x, w) => relu(matmul(x, dtype === "f32" ? w : cast(w, "f32")));
    const forward = transform((x) => runtime.scope(() => weights.reduce(layer, x)));
    for (const rows of [8, 1, 40, 3, 8]) {
      await runtime.scope(() => forward(matrix(runtime, [rows, 512])).read());
      expect(weights.every(isPacked)).toBe(true);
      expect(held.bytes).toBeLessThan(34 * MIB);
    }
    expect(held.peakBytes).toBeLessThan(38 * MIB);
    expect(runtime.statistics().usedBytes).toBe(32 * MIB);

    for (const weight of weights) await weight.read();
    expect(held.peakBytes).toBeLessThan(38 * MIB);
    for (const weight of weights) weight.dispose();
    expect(runtime.statistics().usedBytes).toBe(0);
  });

  test.each([
    ["is also gathered from", (w, step) => (step(gather(w, w.runtime.tensor(Int32Array.of(3)))), w)],
    ["is written", (w) => (writeRows(w, slice(w, { start: 1, end: 2 })), w)],
    ["is replaced by one computed from it", (w) => add(w, 1)],
    ["is replaced by a new upload", (w) => matrix(w.runtime, w.shape)],
  ])("whose weight %s at each step soon stops allocating", async (_, between) => {
    const { runtime, held } = await openWatched();
    const x = matrix(runtime, [8, 256]);
    let w = matrix(runtime, [256, 256]);
    const allocatedBytes = [];
    for (let step = 0; step < 8; step++) {
      const next = await runtime.scope(async () => {
        await matmul(x, w).read();
        const next = between(w, (rows) => rows.read());
        await runtime.finish();
        return next;
      });
      if (next !== w) w.dispose();
      w = next;
      expect(isPacked(w)).toBe(false);
      allocatedBytes.push(held.allocatedBytes);
    }
    expect(allocatedBytes.at(-1) - allocatedBytes[2]).toBeLessThan(1024);
  });

  test("may be given a part of a packed weight, or one weight twice, where others were traced", async () => {
    const { runtime } = await openWatched();
    const x = matrix(runtime, [8, 256]);
    const forward = compile((w, other) => add(matmul(x, w), slice(other, { end: 8 })));
    const [w, other, larger] = [256, 256, 300].map((rows) => matrix(runtime, [rows, 256]));
    const expected = await forward(w, other).read();
    await matmul(matrix(runtime, [8, 300]), larger).read();
    expect([w, other, larger].map(isPacked)).toEqual([true, false, true]);
    expect(await forward(slice(larger, { end: 256 }), other).read()).toEqual(expected);
    expect(await forward(w, other).read()).toEqual(expected);
    expect(await forward(w, reshape(w, [256, 256])).read()).toEqual(expected);
  });

  test.each([false, true])(
    "of single rows is packed once its weight is reused, and only then: %s",
    async (transposeB) => {
      const { runtime } = await openWatched();
      const x = matrix(runtime, [1, 256]);
      const [w, written, sliced] = [256, 256, 512].map((rows) => matrix(runtime, [rows, 256], 1));
      const states = [];
      const expected = await matmul(x, matrix(runtime, [256, 256], 1), { transposeB }).read();
      for (let run = 0; run < 6; run++) {
        for (const b of [w, written, slice(sliced, { end: 256 })])
          expect(await matmul(x, b, { transposeB }).read()).toEqual(expected);
        writeRows(written, slice(sliced, { end: 1 }));
        await runtime.finish();
        states.push(isPacked(w));
        expect([written, sliced].some(isPacked)).toBe(false);
      }
      expect(states).toEqual([false, false, false, true, true, true]);
    },
  );

  test("is packed again after its weights were read", async () => {
    const { runtime } = await openWatched();
    const [x, w] = [matrix(runtime, [8, 256]), matrix(runtime, [256, 256])];
    const states = [];
    for (const next of [() => matmul(x, w), () => w, () => matmul(x, w), () => matmul(x, w)]) {
      await next().read();
      states.push(isPacked(w));
    }
    expect(states).toEqual([true, false, false, true]);
  });
});

describe.each(packing)("$name", (backend) => {
  // `read` would make every NaN the canonical one.
  async function storedBytes({ runtime, memory: { storage } }) {
    const bytes = new Uint8Array(Math.ceil(storage.sizeBytes / 4) * 4);
    await runtime.engine.queue.read(storage, 0, bytes);
    return Buffer.from(bytes.subarray(0, storage.sizeBytes));
  }

  const cases = [
    ["f32", Float32Array, [263, 257], true],
    ["f16", Uint16Array, [263, 257], false],
    ["f64", Float64Array, [263, 257], false],
    ["bf16", Uint16Array, [263, 257], true],
    ["i8", Int8Array, [263, 257], false],
    ["f32", Float32Array, [2, 263, 257], false],
  ];

  // Each case takes a driver seconds to compile.
  test.each(backend.name === "opencl" ? cases.slice(0, 2) : cases)(
    "unpacks every bit pattern of %s",
    async (dtype, Stored, shape, transposeB) => {
      const runtime = await backend.open();
      const data = new Stored(shape.reduce((count, size) => count * size));
      const bytes = Buffer.from(data.buffer);
      for (let at = 0; at < bytes.length; at++)
        bytes[at] = at % 7 < 2 ? 0xff : Math.imul(at * at, 0x9e3779b1) >>> 24;
      const w = runtime.tensor(data, shape, { dtype });
      const rows = shape.length > 2 ? 200 : 9;
      await matmul(matrix(runtime, [rows, shape.at(transposeB ? -1 : -2)], 0, dtype), w, {
        transposeB,
      }).read();
      expect(isPacked(w)).toBe(true);
      expect((await storedBytes(w)).equals(bytes)).toBe(true);
    },
  );
});

describe("a weight outlives", () => {
  const reject = () => Promise.reject(new DeviceError("driver", "A launch failed"));

  test("a failure to pack it", async () => {
    const { runtime, faults } = await openWatched();
    const [x, w] = [matrix(runtime, [8, 256]), matrix(runtime, [256, 256])];
    const before = await w.read();
    faults.submit = reject;
    await expect(matmul(x, w).read()).rejects.toThrow("matmul failed: A launch failed");
    delete faults.submit;
    expect(await w.read()).toEqual(before);
    await runtime.close();
  });

  test.each([
    ["driver", ({ faults }) => (faults.submit = reject)],
    ["out-of-memory", ({ held }) => (held.limitBytes = held.bytes + 16_384)],
  ])("a failure to unpack it, which is reported once: %s", async (code, cause) => {
    const { runtime, faults, held } = await openWatched();
    const [x, w] = [matrix(runtime, [8, 256]), matrix(runtime, [256, 256])];
    const before = await w.read();
    await matmul(x, w).read();
    cause({ faults, held });
    await expect(w.read()).rejects.toMatchObject({ code });
    await expect(add(slice(w, { end: 1 }), 1).read()).rejects.toMatchObject({ code });
    delete faults.submit;
    held.limitBytes = Infinity;
    expect([isPacked(w), await w.read()]).toEqual([true, before]);
    await runtime.close();
  });
});

describe("random uses of two weights", () => {
  const times = (w, rows, seed) => matmul(matrix(w.runtime, [rows, w.shape[0]], seed), w);
  const ids = ({ runtime }, seed) => runtime.tensor(Int32Array.of(seed, 100 + seed));
  const uses = {
    product: (w, _, seed) => times(w, 6, seed),
    row: (w, _, seed) => times(w, 1, seed),
    both: (w, other, seed) => add(times(w, 6, seed), times(other, 6, seed)),
    turned: (w, _, seed) => times(transpose(w), 6, seed),
    part: (w, _, seed) => times(slice(w, { start: seed }), 6, seed),
    onTheLeft: (w, other) => matmul(slice(w, { end: 6 }), other, { transposeB: true }),
    tied: (w, _, seed) => matmul(gather(w, ids(w, seed)), w, { transposeB: true }),
    gather: (w, _, seed) => gather(w, ids(w, seed)),
    read: (w) => w,
    write: (w, other, seed) => void writeRows(w, slice(other, { start: 9, end: 11 }), { start: seed }),
    update: (w, _, seed) => void writeRows(w, isNonzero(times(w, 6, seed))),
  };
  const isNonzero = (x) => cast(cast(x, "bool"), "f32");

  const step = fc.record({
    use: fc.oneof(fc.constantFrom("product", "row", "both"), fc.constantFrom(...Object.keys(uses))),
    form: fc.constantFrom("plain", "held", "captured", "argument"),
    first: fc.nat(1),
    second: fc.nat(1),
    seed: fc.nat(2),
    repeats: fc.constantFrom(1, 1, 3),
    waits: fc.boolean(),
    // Which of the next submissions fails, and at which launch.
    fault: fc.option(fc.tuple(fc.nat(2), fc.nat(1)), { freq: 2 }),
  });
  const program = fc.array(step, { minLength: 10, maxLength: 10 });

  /** Gives each result, or `undefined` for a failure, and then the weights. */
  async function run(runtime, shape, steps, setFault = () => undefined) {
    const weights = [0, 1].map((seed) => matrix(runtime, shape, seed));
    const outcomeOf = (tensor) =>
      tensor.readBytes().then(
        (bytes) => Buffer.from(bytes).toString("latin1"),
        () => undefined,
      );
    const results = [];
    let packedSteps = 0;
    for (const { use, form, first, second, seed, repeats, waits, fault } of steps) {
      const [w, other] = [weights[first], weights[second]];
      const body = (w, other) => uses[use](w, other, seed);
      const call =
        form === "captured" ? compile(() => body(w, other)) : form === "argument" ? compile(body) : body;
      setFault(fault);
      for (let count = 0; count < repeats; count++) {
        runtime.scope(() => {
          const result = call(w, other);
          if (result && form !== "held") results.push(outcomeOf(result));
        });
      }
      if (waits) await results.at(-1);
      packedSteps += Number(weights.some(isPacked));
    }
    await runtime.finish().catch(() => undefined);
    setFault(null);
    const last = await Promise.all(weights.map(outcomeOf));
    for (const weight of weights) weight.dispose();
    return { results: await Promise.all(results), last, packedSteps };
  }

  const SEEDS = Number(process.env.RANDOM_PROGRAMS ?? 1);

  test.each([false, true])("give the bits of a runtime that never packs; with faults: %s", async (fails) => {
    const reference = await compiled.open({ environment: { SAMEBIT_GEMM_KERNEL: "naive" } });
    const { runtime, faults } = await openWatched();
    function setFault(fault) {
      const [failing, launchIndex] = fault ?? [];
      let submissions = 0;
      faults.submit = async (device, launches) => {
        if (submissions++ !== failing || launchIndex >= launches.length) return device.submit(launches);
        await device.submit(launches.slice(0, launchIndex));
        throw new DeviceError("driver", "A launch failed", { launchIndex });
      };
    }
    let [count, packed, failed] = [0, 0, 0];
    const property = fc.asyncProperty(program, async (steps) => {
      // Each program has a layout of its own, so that none learns from the one before.
      const shape = [180 + (count % 37), 200 + Math.floor(count++ / 37)];
      const expected = await run(reference, shape, steps);
      const { results, last, packedSteps } = await run(runtime, shape, steps, fails ? setFault : undefined);
      const isWritten = (at) =>
        steps.some(({ use, first }) => ["write", "update"].includes(use) && first === at);
      const isRight = (given, right, mayFail) => given === right || (mayFail && given === undefined);
      expect(results.findIndex((given, at) => !isRight(given, expected.results[at], fails))).toBe(-1);
      expect(last.findIndex((given, at) => !isRight(given, expected.last[at], fails && isWritten(at)))).toBe(
        -1,
      );
      expect([...expected.results, ...expected.last]).not.toContain(undefined);
      packed += packedSteps;
      failed += results.filter((given) => given === undefined).length;
    });
    await fc.assert(property, { seed: 14, numRuns: 30 * SEEDS, endOnFailure: true });
    expect([packed > count, failed > 0]).toEqual([true, fails]);
  });
});
