// The native backend under AVX-512: on this processor if it has that, and on Bochs if not.

import * as s from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { afterAll, describe, expect, test } from "vitest";
import emulated from "../../backends/cpu-native/test/emulator/plugin.js";
import { Random, times } from "../src/random.js";
import { isPresent, testBackend } from "./kit.js";

const CASES_PER_OPERATION = 24;

const environment = { SAMEBIT_NATIVE_ISA: "avx512-vnni", SAMEBIT_DISK_CACHE: "0" };
const [{ devices }] = await s.listDevices({ backends: [native()], environment });
const isReal = devices.some(({ capabilities }) => capabilities.driver.includes("avx512"));
const plugin = isReal ? native() : emulated();
const present = process.arch === "x64" && (await isPresent(plugin));

/** Around the multiples of a register's sixteen lanes, and of the tiles that are made of them. */
const SIZES = [1, 2, 3, 5, 7, 13, 15, 16, 17, 29, 31, 33, 47, 48, 49, 63, 65, 97, 130];
const FLOATS = ["f32", "f32", "f16", "bf16", "f64"];

async function product(random, draw) {
  const [m, n] = [random.pick(SIZES.slice(0, 12)), random.pick(SIZES)];
  const k = random.oneIn(5) ? 531 : random.pick(SIZES);
  const [type, batch] = [random.pick([...FLOATS, "i8", "i32"]), random.oneIn(4) ? [3] : []];
  const [transposeA, transposeB] = [random.oneIn(4), random.oneIn(2)];
  const a = await draw([...batch, ...(transposeA ? [k, m] : [m, k])], type);
  const b = await draw([...batch, ...(transposeB ? [n, k] : [k, n])], type);
  const c = random.oneIn(2) ? await draw([n], type) : undefined;
  // A second product with the same b may read it from resident panels.
  return times(2, () => s.matmul(a, b, { transposeA, transposeB, c }));
}

const alongAxis = (operation) => async (random, draw) => {
  const [rows, length] = [random.pick(SIZES.slice(0, 12)), random.oneIn(5) ? 1031 : random.pick(SIZES)];
  const [axis, type] = [random.oneIn(3) ? 0 : 1, random.pick(FLOATS)];
  const x = await draw(axis === 0 ? [length, rows] : [rows, length], type);
  return operation(x, axis, await draw([length], type), await draw([length], type));
};

const OPERATIONS = {
  products: product,
  softmaxes: alongAxis((x, axis) => [s.softmax(x, { axis })]),
  norms: alongAxis((x, axis, weight, bias) => [
    s.layerNorm(x, { axis, weight, bias }),
    s.rmsNorm(x, { axis }),
  ]),
  reductions: alongAxis((x, axis) => [s.sum(x, { axis }), s.argmax(x, { axis })]),
};

/** The results of one seeded case. */
async function digestsOn(runtime, operation, seed) {
  const random = new Random(seed);
  const inputs = [];
  const draw = async (shape, type) => {
    const words = random.words(shape.reduce((a, b) => a * b));
    const values = Float32Array.from(words, (word) => (word | 0) / 2 ** (type.startsWith("i") ? 24 : 29));
    inputs.push(`${type} [${shape}]`);
    const input = s.cast(runtime.tensor(values, shape), type);
    // Otherwise the cast would be fused into the operation, which would then load only f32.
    await input.read();
    return input;
  };
  const results = await operation(random, draw);
  return { inputs, digests: await Promise.all(results.map((result) => s.digest(result))) };
}

describe.runIf(present)(isReal ? "on the processor" : "on Bochs", async () => {
  if (!present) return;
  await testBackend(plugin, { kernels: 200, environment });

  const [wide, reference] = await Promise.all(
    [plugin, cpu()].map((backend) => s.createRuntime({ backends: [backend], environment })),
  );
  afterAll(() => Promise.all([wide.close(), reference.close()]));

  test("kernels have sixteen lanes, and the probe distrusts none of their operations", () => {
    expect(wide.device.capabilities.serialLanes).toBe(16);
    expect(wide.device.arithmetic.inexactOperations ?? []).toEqual([]);
  });

  test.for(Object.keys(OPERATIONS))("%s of odd sizes have the bits of cpu", async (name) => {
    for (let seed = 1; seed <= CASES_PER_OPERATION; seed++) {
      const [actual, expected] = await Promise.all(
        [wide, reference].map((runtime) => digestsOn(runtime, OPERATIONS[name], seed)),
      );
      expect(actual).toEqual(expected);
    }
  });
});
