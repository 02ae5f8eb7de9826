import {
  add,
  createRuntime,
  defineKernel,
  digest,
  gelu,
  launch,
  listDevices,
  randomNormal,
} from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { describe, expect, onTestFinished, test } from "vitest";
import { altered } from "./altered.js";
import { expectConforming, testBackend } from "./kit.js";

const [{ devices }] = await listDevices({ backends: [native()] });

// AVX-512 has a file of its own.
await testBackend(native(), { kernels: 200, environment: { SAMEBIT_NATIVE_ISA: "avx2" } });

// Where whole vectors fill the rows, such a launch has no masks.
test.runIf(devices.length > 0).for([1024, 1025, 1040])(
  "a large launch over rows of %i has the bits of cpu",
  async (length) => {
    const [actual, expected] = await Promise.all(
      [native(), cpu()].map(async (backend) => {
        const runtime = await createRuntime({ backends: [backend] });
        onTestFinished(() => runtime.close());
        const draw = (shape) => randomNormal(runtime, shape, { seed: length });
        return digest(gelu(add(draw([1024, length]), draw([length]))));
      }),
    );
    expect(actual).toBe(expected);
  },
);

/** Each buffer touches pages that nothing may read or write, at its start or at its end. A stray access ends the process. */
async function withGuardPages(edge) {
  const { system } = await import("../../backends/cpu-native/src/system/library.js");
  const mmap = system.bind("mmap", "size_t", "size_t", "size_t", "int", "int", "int", "size_t");
  const mprotect = system.bind("mprotect", "int", "size_t", "size_t", "int");
  const [PAGE_BYTES, GUARD_BYTES] = [4096, 2 ** 26];
  const [NONE, READ_WRITE, PRIVATE_ANONYMOUS] = [0, 3, 0x22];
  return altered(native(), (device) => ({
    allocate(sizeBytes) {
      const pagesBytes = Math.ceil(sizeBytes / PAGE_BYTES) * PAGE_BYTES;
      const start = mmap(0, pagesBytes + 2 * GUARD_BYTES, NONE, PRIVATE_ANONYMOUS, -1, 0) + GUARD_BYTES;
      expect(mprotect(start, pagesBytes, READ_WRITE)).toBe(0);
      const address = edge === "start" ? start : start + pagesBytes - sizeBytes;
      return { ...device.allocate(16), address, sizeBytes };
    },
    free() {},
  }));
}

describe.runIf(devices.length > 0 && process.platform === "linux")("between guard pages", () => {
  test("the library's kernels give the golden digests", async () => {
    await expectConforming(await withGuardPages("end"), { only: /^golden\// });
  });

  test.for(["start", "end"])("a user's kernel stays inside the %s of its buffers", async (edge) => {
    const runtime = await createRuntime({ backends: [await withGuardPages(edge)] });
    onTestFinished(() => runtime.close());
    const LENGTH = 32;
    const far = [2 ** 20, 2 ** 29, 2 ** 30, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 2 ** 20, 2 ** 32 - 2 ** 10];
    for (const [dtype, Values] of Object.entries({ i8: Int8Array, f32: Float32Array, f64: Float64Array })) {
      for (const lanes of new Set([1, 4, 16, runtime.device.capabilities.limits.maxVectorLanes])) {
        const parameters = { x: { input: dtype }, y: { output: dtype }, from: "u32", step: "u32" };
        // Indices from a scalar, a loop and an id, which a compiler may each turn into a moving pointer.
        const copying = defineKernel(
          { name: "copying", workgroupSize: 2, parameters },
          (k, { x, y, from, step }) => {
            k.for(40, (turn) => {
              const at = from.add(turn.mul(step)).add(k.globalId.x);
              y.store(at, x.load(at, { lanes }));
            });
          },
        );
        const copy = async (from, step) => {
          using x = runtime.tensor(new Values(LENGTH).fill(1));
          using y = runtime.tensor(new Values(LENGTH).fill(7));
          launch(copying, { x, y, from, step }, { invocations: 4 });
          return [...(await y.read())];
        };
        for (const from of far) expect(await copy(from, 1)).toEqual([...new Values(LENGTH).fill(7)]);
        for (const [from, step] of [
          [0, 1],
          [2 ** 32 - 20, 1],
          [30, 2 ** 32 - 1],
          [0, 2 ** 29],
          [0, 2 ** 31 - 1],
        ])
          expect(await copy(from, step)).toSatisfy(
            (y) => y[0] === 1 && y.every((one) => one === 1 || one === 7),
          );
      }
    }
  });
});
