import { openDevice, runKernel } from "@samebit/harness";
import { buildKernel } from "@samebit/kernel/internal";
import { narrowF16, widenF16 } from "@samebit/kernel/ir";
import { opencl } from "@samebit/opencl-ffi";
import { afterAll, describe, expect, test } from "vitest";
import { printOpencl } from "../src/dialect.js";
import { hasDevice } from "./setting.js";

const tour = buildKernel({ name: "*/ tour\n#error", workgroupSize: 8 }, (k) => {
  const x = k.input("x; #error", "f32");
  const [y, count] = [k.output("y", "f32"), k.output("count", "i32")];
  const tile = k.shared("tile", "f32", 32);
  const scale = k.scalar("scale", "f32");
  const first = k.localId.x.mul(4);
  tile.store(first, x.load(first, { lanes: 4, aligned: true }), { aligned: true });
  k.barrier();
  const sum = k.variable(k.f32(-0).splat(16));
  k.for(2, (i) => sum.set(tile.load(i.add(k.localId.x), { lanes: 16 }).fma(scale.splat(16), sum.get())));
  const last = sum.get().lane(15);
  k.if(last.lt(Infinity), () => count.atomic("add", 0, k.localId.x.bitcast("i32").mul(-3)));
  y.store(k.localId.x, last);
});

test("the source reads plainly, and holds none of the user's text", async () => {
  const source = printOpencl(tour, "");
  expect(source).not.toContain("#error");
  await expect(source).toMatchFileSnapshot("snapshots/tour.cl");
});

describe.runIf(hasDevice)("on the device", async () => {
  const { device, capabilities } = hasDevice ? await openDevice(opencl()) : {};
  afterAll(() => device.close());

  test("that source computes what its kernel says", async () => {
    const x = Float32Array.from({ length: 32 }, (_, at) => at);
    const arrays = [x, new Float32Array(8), new Int32Array(1)];
    const [, y, count] = await runKernel(device, tour, { arrays, scalars: [0x40000000] });
    expect([...y]).toEqual(Array.from(y, (_, at) => 2 * (at + 15) + 2 * (at + 16)));
    expect(count[0]).toBe(-3 * 28);
  });

  test("a product and a sum round apart, and fma rounds once", async () => {
    const kernel = buildKernel({ name: "roundings", workgroupSize: 1 }, (k) => {
      const x = k.output("x", "f32");
      const [a, c] = [x.load(0), x.load(1)];
      x.store(0, a.mul(a).add(c));
      x.store(1, a.fma(a, c));
    });
    expect(device.source(kernel, { math: "strict" })).toMatch(/^#pragma OPENCL FP_CONTRACT OFF\n/);
    const [x] = await runKernel(device, kernel, { arrays: [Float32Array.of(1 + 2 ** -12, -1)] });
    expect([...x]).toEqual([2 ** -11, 2 ** -11 + 2 ** -24]);
  });

  test("signed overflow wraps, where C would let the compiler assume that it cannot happen", async () => {
    const kernel = buildKernel({ name: "overflow", workgroupSize: 1 }, (k) => {
      const x = k.output("x", "i32");
      const a = x.load(0);
      x.store(0, a.add(1).gt(a).select(k.i32(1), k.i32(0)));
    });
    expect([...(await runKernel(device, kernel, { arrays: [Int32Array.of(2 ** 31 - 1)] }))[0]]).toEqual([0]);
  });

  test.runIf(capabilities?.f64)("masks of doubles and of words mix", async () => {
    const kernel = buildKernel({ name: "masks", workgroupSize: 1 }, (k) => {
      const x = k.output("x", "f64");
      const v = x.load(0, { lanes: 4 });
      const odd = k.vector([false, true, false, true].map((bit) => k.constant("bool", bit)));
      x.store(0, v.lt(3).xor(odd).select(v.neg(), v.like(5e-324)));
    });
    const [x] = await runKernel(device, kernel, { arrays: [Float64Array.of(0, 2, 3, 4)] });
    expect([...x]).toEqual([-0, 5e-324, 5e-324, -4]);
  });

  test("every half widens exactly, and every midpoint between halves narrows to even", async () => {
    const lanes = capabilities.limits.maxVectorLanes;
    const kernel = buildKernel({ name: "halves", workgroupSize: 1 }, (k) => {
      const [halves, floats] = [k.output("halves", "f16"), k.output("floats", "f32")];
      const first = k.workgroupId.x.mul(lanes);
      const wide = halves.load(first, { lanes });
      halves.store(first, floats.load(first, { lanes }));
      floats.store(first, wide);
    });
    const bits = Uint16Array.from({ length: 65536 }, (_, at) => at);
    const midpoints = Float32Array.from(bits, (at) => (widenF16(at) + widenF16(at + 1)) / 2 || 65520);
    const grid = [bits.length / lanes, 1, 1];
    const [halves, floats] = await runKernel(device, kernel, { arrays: [bits, midpoints], grid });
    expect(floats.findIndex((value, at) => !Object.is(value, widenF16(at)))).toBe(-1);
    expect(halves.findIndex((value, at) => value !== narrowF16(midpoints[at]))).toBe(-1);
  });
});
