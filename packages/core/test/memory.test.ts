// What a long-running program needs of memory, scopes and failed tensors.

import { setTimeout as sleep } from "node:timers/promises";
import { cpu } from "@samebit/cpu-reference";
import { runExample } from "@samebit/vitest-config/docs";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  add,
  concat,
  createRuntime,
  defineKernel,
  full,
  gather,
  launch,
  slice,
  writeRows,
  zeros,
} from "../src/index.js";
import { compiled } from "./backends.js";
import { faulty } from "./faulty.js";

const MIB = 2 ** 20;

/** Runs in a process of its own, with no flags, and gives the value of `result`. */
async function inProcess(code) {
  const { stdout } = await runExample(`
    import { add, createRuntime, sum, zeros } from "./dist/index.js";
    import { cpu } from "@samebit/cpu-reference";
    const open = () => createRuntime({ backends: [cpu()] });
    ${code}
    console.log(JSON.stringify(result));`);
  return JSON.parse(stdout);
}

describe("a loop that awaits, and forgets to dispose", () => {
  test.each(["await loop()", "await runtime.scope(loop)"])("stays bounded under `%s`", async (call) => {
    const { total, peakBytes, hasGc } = await inProcess(`
      const runtime = await open();
      let total;
      async function loop() {
        let x = zeros(runtime, [${MIB}]);
        for (let step = 0; step < 400; step++) {
          x = add(x, 1);
          [total] = await sum(x).read();
        }
      }
      ${call};
      const result = { total, peakBytes: runtime.statistics().peakBytes, hasGc: "gc" in globalThis };`);
    expect([total, hasGc]).toEqual([400 * MIB, false]);
    expect(peakBytes).toBeLessThan(320 * MIB);
  });

  test("stays bounded where its tensors are tiny", async () => {
    const most = await inProcess(`
      const runtime = await open();
      let [x, result] = [zeros(runtime, [1]), 0];
      for (let step = 0; step < 200_000; step++) {
        x = add(x, 1);
        if (step % 100 === 0) await x.read();
        result = Math.max(result, runtime.statistics().usedBytes / 16);
      }`);
    expect(most).toBeLessThan(70_000);
  });
});

describe("a producer that outruns the device", () => {
  async function openSlow() {
    const { faults, plugin } = faulty(cpu());
    const runtime = await createRuntime({ backends: [plugin] });
    onTestFinished(() => runtime.close());
    faults.submit = (device, launches) => device.submit(launches).then(() => sleep(10));
    const [total, data] = [zeros(runtime, [MIB]), new Float32Array(MIB).fill(1)];
    const produce = () => runtime.scope(() => writeRows(total, add(total, runtime.tensor(data))));
    return { runtime, total, produce };
  }

  test("shows in the statistics, and holds a bounded amount of device memory", async () => {
    const { runtime, produce } = await openSlow();
    produce();
    await runtime.finish();
    for (let count = 0; count < 50; count++) produce();
    const { pendingBytes, pendingLaunches } = runtime.statistics();
    expect([pendingBytes, pendingLaunches > 0]).toEqual([200 * MIB, true]);
    await runtime.finish();
    expect(runtime.statistics()).toMatchObject({ pendingBytes: 0, pendingLaunches: 0 });
  });

  test("is held back by `ready`", async () => {
    const { runtime, total, produce } = await openSlow();
    let most = 0;
    for (let count = 0; count < 60; count++) {
      produce();
      most = Math.max(most, runtime.statistics().pendingBytes);
      await runtime.ready();
    }
    expect([most <= 68 * MIB, (await total.read())[0]]).toEqual([true, 60]);
    expect(runtime.statistics().peakBytes).toBeLessThan(100 * MIB);
  });

  test("uploads that nothing follows are waited for too", async () => {
    const runtime = await compiled.open();
    runtime.tensor(new Float32Array(4));
    expect(runtime.statistics().pendingBytes).toBe(16);
    await runtime.finish();
    expect(runtime.statistics().pendingBytes).toBe(0);
  });
});

describe("scopes", () => {
  test("leave no promise hook running once they have ended, or their runtime has closed", async () => {
    const counts = await inProcess(`
      const { promiseHooks } = await import("node:v8");
      const { executionAsyncId } = await import("node:async_hooks");
      let running = 0;
      const { createHook } = promiseHooks;
      promiseHooks.createHook = (hooks) => {
        const stop = createHook(hooks);
        running++;
        return () => (running--, stop());
      };
      const result = [];
      const runtimes = [await open(), await open(), await open()];
      const look = async () => result.push(await 0 + running);
      await runtimes[0].scope(() => runtimes[1].scope(look));
      await 0;
      await look();
      runtimes[2].scope(() => new Promise(() => {}));
      await look();
      for (const runtime of runtimes) await runtime.close();
      await 0;
      await look();
      // Promises have ids only while an AsyncLocalStorage or an async hook is on.
      result.push(executionAsyncId());`);
    expect(counts).toEqual([1, 0, 1, 0, 0]);
  });

  test.each([
    ["a timer", (work) => setTimeout(work, 1)],
    ["a timer's own awaits", (work) => setTimeout(() => sleep(1).then(work), 1)],
  ])("do not take in what %s computes for other requests", async (_, later) => {
    const runtime = await compiled.open();
    const waiting = [];
    function flush() {
      const results = add(concat(waiting.map(({ x }) => x)), 10);
      waiting.forEach(({ resolve }, start) => resolve(slice(results, { start, length: 1 })));
    }
    const batched = (x) => new Promise((resolve) => waiting.push({ x, resolve }) === 1 && later(flush));
    const request = (value, delayMs) =>
      runtime.scope(async () => {
        const y = await batched(full(runtime, [1], value));
        await sleep(delayMs);
        return (await y.read())[0];
      });
    expect(await Promise.all([request(1, 0), request(2, 50)])).toEqual([11, 12]);
  });

  test("of different runtimes nest", async () => {
    const [first, second] = [await compiled.open(), await compiled.open()];
    const made = [];
    await first.scope(async () => {
      await second.scope(async () =>
        made.push(await sleep(1).then(() => zeros(first, [1])), zeros(second, [1])),
      );
      expect(made.map(({ disposed }) => disposed)).toEqual([false, true]);
    });
    expect(made[0].disposed).toBe(true);
  });
});

describe("a failed tensor", () => {
  const fill = defineKernel(
    { name: "fill", workgroupSize: 2, parameters: { y: { output: "f32" } } },
    (k, { y }) => y.store(k.globalId.x, k.f32(7)),
  );
  const sevens = (x, count) => full(x.runtime, [count], 7);
  const outcomeOf = (tensor) =>
    tensor.read().then(
      (values) => [...values],
      ({ code }) => code,
    );

  describe.each([true, false])("whose failure is known beforehand: %s", (isKnown) => {
    test.each([
      ["one write", (x) => writeRows(x, sevens(x, 4)), true],
      ["a write through a reversed view", (x) => writeRows(slice(x, { step: -1 }), sevens(x, 4)), true],
      [
        "a write to each row",
        (x) => [2, 0, 3, 1].forEach((start) => writeRows(x, sevens(x, 1), { start })),
        true,
      ],
      ["a kernel that stores every element", (x) => launch(fill, { y: x }, { workgroups: 2 }), true],
      [
        "a write at a position",
        (x) => writeRows(x, sevens(x, 4), { start: zeros(x.runtime, [], { dtype: "i32" }) }),
        true,
      ],
      ["a write to some rows", (x) => writeRows(x, sevens(x, 3)), false],
      ["a kernel that stores some elements", (x) => launch(fill, { y: x }, { workgroups: 1 }), false],
      ["a write of what was computed from it", (x) => writeRows(x, add(x, 1)), false],
    ])("after %s", async (_, overwrite, isMended) => {
      const runtime = await createRuntime({ backends: [cpu()] });
      onTestFinished(() => runtime.close());
      const x = gather(zeros(runtime, [2]), runtime.tensor(Int32Array.of(0, 1, 2, 3)));
      const before = outcomeOf(x);
      if (isKnown) await before;
      const derived = add(x, 1);
      overwrite(x);
      const expected = isMended ? [7, 7, 7, 7] : "out-of-range";
      expect(await Promise.all([before, outcomeOf(derived), outcomeOf(x)])).toEqual([
        "out-of-range",
        "out-of-range",
        expected,
      ]);
    });
  });
});

test("tensors that keep growing leave few idle buffers behind", async () => {
  const runtime = await createRuntime({ backends: [cpu()] });
  onTestFinished(() => runtime.close());
  const MIB = 2 ** 20;
  // Each of the 24 sizes is a class of its own, and they total 80 MiB.
  for (let doubling = 1; doubling < 8; doubling *= 2)
    for (let eighths = 8; eighths < 16; eighths++) {
      using x = zeros(runtime, [(doubling * eighths * MIB) / 32]);
      await runtime.finish();
      expect(runtime.statistics().usedBytes).toBe(4 * x.size);
    }
  expect(runtime.statistics().pooledBytes).toBeLessThan(48 * MIB);
});
