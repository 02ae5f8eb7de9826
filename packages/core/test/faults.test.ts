import { setTimeout } from "node:timers/promises";
import { cpu } from "@samebit/cpu-reference";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  add,
  createRuntime,
  defineKernel,
  DeviceError,
  exp,
  launch,
  listDevices,
  matmul,
  zeros,
} from "../src/index.js";
import { backends, compiled } from "./backends.js";
import { faulty } from "./faulty.js";

async function openFaulty(backend = compiled, environment = {}) {
  const { faults, plugin } = faulty(backend.plugin);
  const runtime = await createRuntime({ backends: [plugin], environment });
  onTestFinished(() => runtime.close());
  return { faults, runtime, x: runtime.tensor(Float32Array.of(1, 2, 3, 4), [2, 2]) };
}

const throwing = (code) => () => {
  throw new DeviceError(code, "injected");
};
const rejecting = (code) => async () => throwing(code)();
const codesOf = async (promises) => (await Promise.allSettled(promises)).map(({ reason }) => reason?.code);

describe.each(backends)("$name", (backend) => {
  test("a failed allocation, compile or submission reaches what depends on it, and the runtime goes on", async () => {
    const { faults, runtime, x } = await openFaulty(backend);
    const injected = [
      ["compile", rejecting, "compile-failed"],
      ["allocate", throwing, "out-of-memory"],
      ["submit", rejecting, "out-of-memory"],
    ];
    for (const [method, fail, code] of injected) {
      faults[method] = fail(code);
      const sum = add(x, 1);
      await expect(runtime.finish()).rejects.toMatchObject({ code, message: "add failed: injected" });
      faults[method] = undefined;
      expect(await codesOf([sum.read(), add(sum, 1).read(), x.read()])).toEqual([code, code, undefined]);
      await runtime.finish();
      // Leaves nothing in the pool, so that the next round has to allocate.
      for (let left = 3; left > 0 && runtime.statistics().pooledBytes > 0; left--)
        runtime.tensor(new Float32Array(4));
    }
    expect([...(await add(x, 1).read())]).toEqual([2, 3, 4, 5]);
  });

  test("a read outlives the tensor's disposal and the runtime's closing", async () => {
    const { runtime, x } = await openFaulty(backend);
    const sum = add(x, 1);
    const reads = [sum.read(), x.read()];
    for (const tensor of [sum, x]) tensor.dispose();
    runtime.tensor(Float32Array.of(9, 9, 9, 9));
    await runtime.close();
    expect((await Promise.all(reads)).map((values) => [...values])).toEqual([
      [2, 3, 4, 5],
      [1, 2, 3, 4],
    ]);
    expect(() => runtime.tensor(new Float32Array(1))).toThrow(expect.objectContaining({ code: "closed" }));
    expect(await codesOf([runtime.finish(), x.read(), runtime.close()])).toEqual([
      "closed",
      "closed",
      undefined,
    ]);
  });
});

test.each(["device-lost", "timeout"])("%s midway rejects every waiting promise", async (code) => {
  const { faults, runtime, x } = await openFaulty();
  const first = await add(x, 1).read();
  Object.assign(faults, {
    submit: rejecting(code),
    read: rejecting(code),
    free: throwing(code),
    write: throwing(code),
  });
  expect(await codesOf([add(x, 2).read(), matmul(x, x).read(), x.read(), runtime.finish()])).toEqual([
    code,
    code,
    code,
    code,
  ]);
  expect(() => runtime.tensor(first)).toThrow(DeviceError);
  x.dispose();
  await runtime.close();
});

test("a failure that is learnt late still reaches work that was submitted after it", async () => {
  const { faults, x } = await openFaulty();
  await add(x, 1).read();
  faults.submit = () => setTimeout(20).then(throwing("out-of-memory"));
  const lost = add(x, 1);
  const firstRead = lost.read();
  faults.submit = undefined;
  const laterRead = add(lost, 1).read();

  expect(await codesOf([firstRead, laterRead])).toEqual(["out-of-memory", "out-of-memory"]);
});

test("an exception in the scheduler fails the held results, and leaks nothing", async () => {
  const { runtime, x } = await openFaulty();
  const { usedBytes } = runtime.statistics();
  const fuse = vi.spyOn(runtime.policy, "fuse").mockImplementationOnce(() => JSON.parse("{"));
  await runtime.scope(async () => {
    const results = [exp(add(x, 1)), matmul(x, x)];
    expect(await codesOf(results.map((result) => result.read()))).toEqual(["driver", "driver"]);
  });
  expect([fuse.mock.calls.length, runtime.statistics().usedBytes]).toEqual([1, usedBytes]);
  expect([...(await add(x, 1).read())]).toEqual([2, 3, 4, 5]);
});

test("a backend's own exception arrives typed, and under SAMEBIT_EAGER with the call's stack", async () => {
  const { faults, x } = await openFaulty(compiled, { SAMEBIT_EAGER: "1" });
  faults.submit = () => JSON.parse("{");
  const culprit = () => exp(x);
  const error = await culprit()
    .read()
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "DeviceError", code: "driver", cause: expect.any(SyntaxError) });
  expect(error.stack).toContain("culprit");
});

test("SAMEBIT_FENCE_TIMEOUT_S ends the wait for an endless kernel", async () => {
  const runtime = await compiled.open({ environment: { SAMEBIT_FENCE_TIMEOUT_S: "1" } });
  const spin = defineKernel(
    { name: "spin", workgroupSize: 1, parameters: { y: { output: "f32" } } },
    (k, { y }) => {
      k.for(2 ** 32 - 1, () => k.for(2 ** 32 - 1, () => y.store(0, y.load(0).add(1))));
    },
  );
  const y = zeros(runtime, [1]);
  launch(spin, { y }, { workgroups: 1 });
  await expect(y.read()).rejects.toMatchObject({ code: "timeout" });
});

test("a plugin of another contract version, or one that throws while probing, is reported, and the rest work", async () => {
  const lines = [];
  const old = { ...cpu(), name: "old", contractVersion: 0 };
  const broken = { ...cpu(), name: "broken", probe: () => JSON.parse("{") };
  const options = { backends: [old, broken, cpu()], log: (line) => lines.push(line) };
  const runtime = await createRuntime(options);
  await runtime.close();
  expect(runtime.device.id).toBe("cpu");
  expect(lines).toEqual([
    expect.stringMatching(/"old".*contract version 0/),
    expect.stringMatching(/"broken".*failed while probing/),
  ]);
  expect((await listDevices(options)).map(({ absent }) => absent !== undefined)).toEqual([true, true, false]);
});

test("close frees the device, and then rejects once with a failure that nothing reported", async () => {
  const { faults, runtime, x } = await openFaulty();
  let closings = 0;
  faults.close = (device) => device.close().then(() => closings++);
  faults.submit = rejecting("kernel-fault");
  exp(x);
  await expect(runtime.close()).rejects.toMatchObject({
    code: "kernel-fault",
    message: "exp failed: injected",
  });
  expect(closings).toBe(1);
  await runtime.close();
});

test("close leaves a failure to the read or the wait that is already reporting it", async () => {
  for (const wait of [(y) => y.read(), (y) => y.runtime.finish()]) {
    const { faults, runtime, x } = await openFaulty();
    faults.submit = rejecting("kernel-fault");
    faults.read = (device, ...given) => setTimeout(20).then(() => device.read(...given));
    expect(await codesOf([wait(exp(x)), runtime.close()])).toEqual(["kernel-fault", undefined]);
  }
});

test("close does not repeat the loss of a device", async () => {
  const { faults, runtime, x } = await openFaulty();
  faults.submit = rejecting("device-lost");
  await expect(exp(x).read()).rejects.toMatchObject({ code: "device-lost" });
  add(x, 1);
  await expect(runtime.close()).resolves.toBeUndefined();
});
