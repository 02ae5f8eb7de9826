// What the emitter does that other backends do not, run on a driver. Each module also passes spirv-val.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { spirvTools } from "@samebit/drivers";
import { runKernel } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import { narrowF16, operations, widenF16 } from "@samebit/kernel/ir";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { everyOperation, matrixProduct, spinLaunch } from "./samples.js";
import { open, readWords } from "./setup.js";

const ARRAYS = { f64: Float64Array, f32: Float32Array, i32: Int32Array, u32: Uint32Array };
const STORED = { ...ARRAYS, f16: Uint16Array, i8: Uint8Array };
const counting = (Type, length) => Type.from({ length }, (_, at) => at + 1);

export function testKernels() {
  const folder = mkdtempSync(join(tmpdir(), "samebit-spirv-"));
  let opened;
  beforeAll(async () => {
    opened = await open({ variables: { SAMEBIT_SPIRV_TOOLS: spirvTools() } });
  });
  afterAll(async () => {
    await opened.device.close();
    rmSync(folder, { recursive: true });
    expect(opened.context.logs.filter(({ level }) => level === "warn")).toEqual([]);
  });

  function keep(extension, contents) {
    writeFileSync(join(folder, `kernel.${extension}`), contents);
    return join(folder, `kernel.${extension}`);
  }

  function run(kernel, launch) {
    const { device } = opened;
    const keeping = new Proxy(device, {
      get: (_, name) =>
        name === "compile"
          ? (k, options) => device.compile(k, { ...options, keep })
          : device[name].bind(device),
    });
    return runKernel(keeping, kernel, launch);
  }

  test.for(Object.keys(ARRAYS).flatMap((type) => [1, 4].map((lanes) => ({ type, lanes }))))(
    "required operations on $type by $lanes have the table's meaning",
    async ({ type, lanes }, { skip }) => {
      if (!opened.capabilities.f64) skip("the device has no f64");
      const { kernel, cases } = everyOperation(type, lanes);
      // Exact products keep `fma` equal on a driver that splits it.
      const float = [[2.5, -7, 3.5, 0.25], [-2, 0.5, 3.5, NaN], [1, 0, -3, 8]]; // prettier-ignore
      const integer = [[-7, 2 ** 31 - 1, 0, -(2 ** 31)], [2, 31, 5, 3], [1, 0, -3, 8]]; // prettier-ignore
      const inputs = (type.startsWith("f") ? float : integer).map((values) => ARRAYS[type].from(values));
      const arrays = [...inputs, new Float64Array(cases.length * 4)];
      const results = (await run(kernel, { arrays, grid: [4 / lanes, 1, 1] })).at(-1);
      for (const [row, { operation, result }] of cases.entries()) {
        // This driver rounds 3.5 to 3, so the probe has lowering build the operation from additions.
        if (operation === "roundEven" && type === "f64" && opened.capabilities.driver.includes("Mesa 22."))
          continue;
        const rule = operations[operation];
        const signature = { operand: type, result };
        for (let lane = 0; lane < 4; lane++) {
          const operands = inputs.map((input) => input[lane]);
          if (rule.domain?.(signature)(...operands) === false) continue;
          const label = `${operation}(${operands.join()}) as ${result}`;
          expect(results[row * 4 + lane], label).toBe(rule.meaning(signature)(...operands));
        }
      }
    },
  );

  test("long loops give the right count or an error, to the launch and to later reads", async () => {
    const { device, capabilities } = await open();
    onTestFinished(() => device.close());
    const launch = await spinLaunch(device, 1);
    const { buffer } = launch.buffers[0];
    function count(turns) {
      device.write(buffer, 0, new Uint8Array(16));
      return [device.submit([{ ...launch, scalars: Uint32Array.of(turns) }]), readWords(device, buffer)];
    }
    const expected = (turns) =>
      Array.from({ length: turns }).reduce((x) => (Math.imul(x, 1664525) + 12345) >>> 0, 0);
    const promised = capabilities.maxLoopIterations ?? 65_536;
    expect((await Promise.all(count(promised)))[1][0]).toBe(expected(promised));
    const [launched, read] = await Promise.allSettled(count(70_000));
    if (read.status === "fulfilled") return expect(read.value[0]).toBe(expected(70_000));
    expect(capabilities.maxLoopIterations).toBeLessThan(70_000);
    for (const { reason } of [launched, read]) expect(reason.message).toContain("65,535 turns");
  });

  test("native widening of f16 is exact, subnormals aside where the device does not promise them", async ({
    skip,
  }) => {
    const { exactOperations, kind } = opened.capabilities;
    const promised = exactOperations.includes("widenF16");
    if (!promised && kind !== "software") skip("the device does not offer it");
    const kernel = buildKernel({ name: "widen", workgroupSize: 64 }, (k) => {
      const at = k.globalId.x.mul(4);
      const halves = k.input("halves", "f16").load(at, { lanes: 4, aligned: true });
      k.output("floats", "f32").store(at, halves, { aligned: true });
    });
    const halves = counting(Uint16Array, 65_536).map((bits) =>
      promised || bits & 0x7c00 ? bits : bits & 0x8000,
    );
    const [, floats] = await run(kernel, { arrays: [halves, new Float32Array(65_536)], grid: [256, 1, 1] });
    expect(halves.findIndex((bits, at) => !Object.is(floats[at], widenF16(bits)))).toBe(-1);
  });

  test("a product and a sum are not fused", async () => {
    const kernel = buildKernel({ name: "unfused", workgroupSize: 1 }, (k) => {
      const x = k.output("x", "f32");
      x.store(0, x.load(0).mul(x.load(1)).add(x.load(2)));
    });
    const near = 1 + 2 ** -12;
    const [x] = await run(kernel, { arrays: [Float32Array.of(near, near, -1)] });
    expect(x[0]).toBe(2 ** -11);
  });

  test("native functions are close under fast math, and tanh does not overflow", async () => {
    const names = ["sqrt", "exp", "log", "sin", "cos", "tanh"];
    const kernel = buildKernel({ name: "native", workgroupSize: 1 }, (k) => {
      const x = k.output("x", "f32");
      names.forEach((name, at) => x.store(at, x.load(at).apply(name)));
      x.store(6, x.load(6).tanh().div(x.load(7)));
    });
    const [x] = await run(kernel, { arrays: [Float32Array.of(2, 2, 2, 2, 2, 2, -500, 4)], math: "fast" });
    [...names.map((name) => Math[name](2)), -0.25].forEach((value, at) =>
      expect(x[at]).toBeCloseTo(value, 3),
    );
  });

  test.for(["f32", "f64", "f16", "i8"])(
    "%s arrays agree at every access width",
    async (element, { skip }) => {
      const { f64, narrowStorage } = opened.capabilities;
      if (!["f32", f64 && "f64", ...narrowStorage].includes(element))
        skip(`the device cannot store ${element}`);
      const kernel = buildKernel({ name: "widths", workgroupSize: 8 }, (k) => {
        const [source, target] = [k.input("source", element), k.output("target", element)];
        const tile = k.shared("tile", element, 37);
        const at = k.localId.x.mul(4);
        const move = (from, index, to, place, lanes, aligned) =>
          k.emitter.store(
            to.array,
            place.value,
            k.emitter.load(from.array, index.value, lanes, aligned),
            aligned,
          );
        move(source, at, tile, at, 4, true);
        k.barrier();
        move(tile, k.u32(28).sub(at), target, at, 2, true);
        move(tile, k.u32(30).sub(at), target, at.add(2), 1, false);
        move(tile, k.u32(31).sub(at), target, at.add(3), 1, false);
        k.barrier({ buffers: true });
        k.if(at.eq(0), () => move(target, at.add(5), target, at.add(33), 4, false));
      });
      const [, target] = await run(kernel, {
        arrays: [counting(STORED[element], 32), new STORED[element](37)],
      });
      const reversed = Array.from({ length: 32 }, (_, at) => 29 - (at & ~3) + (at & 3));
      expect([...target]).toEqual([...reversed, 0, ...reversed.slice(5, 9)]);
    },
  );

  test("loops, breaks and atomics", async () => {
    const kernel = buildKernel({ name: "control", workgroupSize: [4, 2] }, (k) => {
      const [out, tally] = [k.output("out", "i32"), k.shared("tally", "i32", 4)];
      const me = k.localId.y.mul(4).add(k.localId.x);
      k.if(me.eq(0), () => tally.store(0, k.i32(0).splat(4), { aligned: true }));
      k.barrier();
      const sum = k.variable(k.i32(0));
      k.for({ start: 1, end: 100, step: 2 }, (odd) => {
        k.if(
          odd.gt(me),
          () => k.break(),
          () => sum.set(sum.get().add(odd.cast("i32"))),
        );
        k.for(k.scalar("turns", "u32"), () => {
          sum.set(sum.get().add(100));
          k.break();
        });
      });
      tally.atomic("add", 1, sum.get());
      out.atomic("min", 1, sum.get().neg());
      k.barrier();
      k.if(me.eq(0), () => out.store(0, tally.load(1)));
    });
    const [out] = await run(kernel, { arrays: [new Int32Array(2)], scalars: [5] });
    expect([...out]).toEqual([2 * (101 + 204 + 309) + 416, -416]);
  });

  test("every matrix shape multiplies, from buffers and from workgroup vectors", async ({ skip }) => {
    const { matrixShapes, subgroupSizes } = opened.capabilities;
    if (matrixShapes.length === 0) skip("the device has no matrix units");
    for (const shape of matrixShapes) {
      const { m, n, k, operand, accumulator } = shape;
      const stride = Math.max(k, 16);
      const [a, b] = [m, n].map((rows) =>
        Array.from({ length: rows * stride }, (_, at) => ((at * rows) % 11) - 5),
      );
      const encode = {
        f16: (values) => Uint16Array.from(values, narrowF16),
        bf16: (values) =>
          Uint16Array.from(new Uint32Array(Float32Array.from(values).buffer), (bits) => bits >>> 16),
        i8: (values) => Int8Array.from(values),
      }[operand];
      const arrays = [encode(a), encode(b.reverse()), new ARRAYS[accumulator](2 * m * n)];
      const [, , c] = await run(matrixProduct(shape, subgroupSizes[0], stride), { arrays });
      const expected = Array.from({ length: m * n }, (_, at) => {
        const [row, column] = [Math.floor(at / n), at % n];
        return a
          .slice(row * stride, row * stride + k)
          .reduce((sum, x, i) => sum + x * b[column * stride + i], 0);
      });
      expect([...c]).toEqual([...expected, ...expected]);
    }
  });
}
