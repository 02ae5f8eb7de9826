import { setTimeout } from "node:timers/promises";
import { cpu } from "@samebit/cpu-reference";
import { examples, runExample } from "@samebit/vitest-config/docs";
import { describe, expect, test } from "vitest";
import { add, createRuntime, DeviceError, multiply, slice, transpose, zeros } from "../src/index.js";
import { backends, compiled } from "./backends.js";
import { faulty } from "./faulty.js";

describe("tensors", () => {
  test.each(backends)(
    "move to $name and back with the same bits, and every NaN leaves as the quiet one",
    async (backend) => {
      const [home, away] = [await compiled.open(), await backend.open()];
      const bits = Uint32Array.of(1, 0x80000000, 0xffc12345, 0x7f800001, 0x7f800000);
      const there = await home.tensor(new Float32Array(bits.buffer)).to(away);
      expect([...new Uint32Array((await (await there.to(home)).read()).buffer)]).toEqual([
        1, 0x80000000, 0x7fc00000, 0x7fc00000, 0x7f800000,
      ]);
      const halves = away.tensor(Uint16Array.of(0x3c00, 0xfe01, 0x0001), [3], { dtype: "f16" });
      expect([...(await slice(halves, { start: 1 }).read())]).toEqual([NaN, 2 ** -24]);
      expect(() => add(there, home.tensor(new Float32Array(5)))).toThrow("different runtimes");
    },
  );

  test("nothing is narrowed or guessed silently", async () => {
    const runtime = await compiled.open({ environment: { SAMEBIT_FP64: "0" } });
    expect(() => runtime.tensor(Uint16Array.of(1, 2))).toThrow("give a dtype");
    expect(() => runtime.tensor([1.5], [1], { dtype: "i32" })).toThrow("1.5 is not a value of i32");
    expect(() => runtime.tensor(new Float32Array(5), [2, 3])).toThrow("has 6 elements, and the data has 5");
    expect(() => runtime.tensor(new Float64Array(1))).toThrow(
      expect.objectContaining({ code: "unsupported" }),
    );
  });

  test("use after dispose is an error, but a view keeps its memory", async () => {
    const runtime = await compiled.open();
    const x = runtime.tensor(Float32Array.of(1, 2, 3, 4), [2, 2]);
    const view = transpose(x);
    x[Symbol.dispose]();
    x.dispose();
    expect(() => add(x, 1)).toThrow(expect.objectContaining({ code: "disposed" }));
    await expect(x.read()).rejects.toMatchObject({ code: "disposed" });
    expect([...(await view.read())]).toEqual([1, 3, 2, 4]);
    view.dispose();
    expect(runtime.statistics().usedBytes).toBe(0);
  });
});

describe("memory", () => {
  test("scopes work across await, side by side and nested", async () => {
    const runtime = await compiled.open();
    const made = {};
    const work = (name, delay) =>
      runtime.scope(async () => {
        const before = zeros(runtime, [1]);
        await setTimeout(delay);
        const [after, kept] = [zeros(runtime, [1]), zeros(runtime, [1]).keep()];
        const inner = runtime.scope(() => add(before, 1));
        made[name] = [before, after, inner, kept];
        return { results: [add(inner, delay)] };
      });
    const running = [work("slow", 30), work("quick", 5)];
    const outsider = zeros(runtime, [1]);
    const [slow, quick] = await Promise.all(running);
    for (const tensors of Object.values(made))
      expect(tensors.map(({ disposed }) => disposed)).toEqual([true, true, true, false]);
    expect(
      await Promise.all(
        [slow.results[0], quick.results[0], outsider].map(async (tensor) => (await tensor.read())[0]),
      ),
    ).toEqual([31, 6, 0]);
  });

  test("a scope that throws still disposes", async () => {
    const runtime = await compiled.open();
    const failing = () => add(runtime.tensor(new Float32Array(2)), runtime.tensor(new Float32Array(3)));
    expect(() => runtime.scope(failing)).toThrow("do not broadcast");
    await expect(runtime.scope(async () => failing())).rejects.toThrow("do not broadcast");
    expect(runtime.statistics().usedBytes).toBe(0);
  });

  test("a forgotten tensor is freed after garbage collection", async () => {
    const code = `
      import { createRuntime } from "./dist/index.js";
      import { cpu } from "@samebit/cpu-reference";
      const runtime = await createRuntime({ backends: [cpu()] });
      for (let count = 0; count < 100; count++) runtime.tensor(new Float32Array(1024));
      const used = () => runtime.statistics().usedBytes;
      const before = used();
      for (let tries = 0; tries < 200 && used() > 4096; tries++) await new Promise((done) => setTimeout(done, 5, gc()));
      console.log(before, used() <= 4096);`;
    expect(
      (await runExample(code, { env: { NODE_OPTIONS: "--expose-gc", NO_COLOR: "1" } })).stdout.trim(),
    ).toBe("409600 true");
  });

  test("ten thousand distinct shapes compile once, and leave a bounded pool", async () => {
    const runtime = await compiled.open({ environment: { SAMEBIT_OPT_DISABLE: "dead-code" } });
    const seen = [];
    for (let round = 0; round < 10; round++) {
      for (let at = 1; at <= 1000; at++)
        runtime.scope(() => void multiply(zeros(runtime, [round + 1, at]), 2));
      await runtime.finish();
      seen.push(runtime.statistics());
    }
    expect(seen.map(({ usedBytes }) => usedBytes)).toEqual(Array(10).fill(0));
    expect(seen.at(-1).compiles).toBe(seen[1].compiles);
    // Together the shapes hold 110 MB.
    expect(seen.at(-1).peakBytes).toBeLessThan(32e6);
  });

  test("idle buffers make room before memory is called exhausted", async () => {
    const { faults, plugin } = faulty(cpu());
    const runtime = await createRuntime({ backends: [plugin] });
    let held = 0;
    faults.allocate = (device, sizeBytes) => {
      if (held + sizeBytes > 10_000) throw new DeviceError("out-of-memory", "full");
      held += sizeBytes;
      return device.allocate(sizeBytes);
    };
    faults.free = (device, buffer) => device.free(buffer, (held -= buffer.sizeBytes));
    runtime.tensor(new Float32Array(1500)).dispose();
    const kept = runtime.tensor(new Float32Array(2000).fill(7));
    expect(() => runtime.tensor(new Float32Array(2000))).toThrow(
      expect.objectContaining({ code: "out-of-memory" }),
    );
    expect(() => zeros(runtime, [2 ** 31 - 1])).toThrow(expect.objectContaining({ code: "out-of-memory" }));
    expect((await kept.read())[1999]).toBe(7);
    await runtime.close();
  });
});

describe("choosing a device", () => {
  test("a misspelt option is refused", async () => {
    await expect(createRuntime({ backends: [cpu()], subnormal: "exact" })).rejects.toThrow(
      "no option subnormal",
    );
  });

  const posing = (name, kind) => ({
    ...faulty(cpu(), (capabilities) => ({ ...capabilities, kind })).plugin,
    name,
  });
  async function chosen(backends, options) {
    const runtime = await createRuntime({ backends, ...options });
    await runtime.close();
    return runtime.device.id;
  }

  test("a GPU comes first, and the backends after it are not loaded", async () => {
    const probed = [];
    const later = { ...cpu(), name: "later", probe: () => probed.push("later") };
    expect(await chosen([posing("soft", "software"), cpu(), posing("card", "integrated-gpu"), later])).toBe(
      "card:0",
    );
    expect(probed).toEqual([]);
  });

  test("a software driver is taken only by name, or when there is nothing else", async () => {
    const both = [posing("soft", "software"), cpu()];
    expect([
      await chosen(both),
      await chosen(both, { device: "soft" }),
      await chosen(both.slice(0, 1)),
    ]).toEqual(["cpu", "soft:0", "soft:0"]);
    await expect(chosen(both, { device: "soft:3" })).rejects.toThrow(
      'There is no device "soft:3": its backend has soft:0',
    );
  });

  test.each([
    [{ SAMEBIT_DISABLE_GPU: "1" }, "cpu"],
    [{ SAMEBIT_DISABLE_BACKENDS: "card" }, "other:0"],
    [{ SAMEBIT_DISABLE_BACKENDS: "card", SAMEBIT_CPU_DEVICES: "0" }, "cpu"],
    [{ SAMEBIT_DEVICES: "CPU, other:1" }, "cpu"],
  ])("%o leaves %s", async (environment, id) => {
    expect(
      await chosen([posing("card", "discrete-gpu"), posing("other", "cpu"), cpu()], { environment }),
    ).toBe(id);
  });

  test.each(["SAMEBIT_DISABLE_BACKENDS", "SAMEBIT_DEVICES"])(
    "a name in %s that no backend has is reported",
    async (name) => {
      const lines = [];
      const backends = [posing("card", "cpu"), cpu()];
      const choose = (value, more) =>
        chosen(backends, { environment: { [name]: value, ...more }, log: (line) => lines.push(line) });
      await choose("card,vulkan");
      expect(lines).toEqual([]);
      await choose("card,opnecl");
      expect(lines).toEqual([expect.stringMatching(/opnecl.*cpu, native, opencl, vulkan, webgpu, card/)]);
      await expect(choose("card,opnecl", { SAMEBIT_STRICT: "1" })).rejects.toThrow("opnecl");
    },
  );
});

test.each([
  "README.md",
  "../../README.md",
  "../backends/cpu-native/README.md",
  "../backends/cpu-reference/README.md",
  "../../docs/compile.md",
  "../../docs/kernels.md",
  "../../docs/optimiser.md",
  "../../docs/runtime.md",
])("the code in %s runs", async (page) => {
  const blocks = examples(page);
  expect(blocks.length).toBeGreaterThan(0);
  for (const code of blocks) await runExample(code);
});
