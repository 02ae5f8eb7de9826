// Every other backend gives `native`'s bits. To run some, give vitest `-t "vulkan test_conv"`.

import { createRuntime, listDevices } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { available } from "@samebit/drivers";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { TYPE_CODES } from "./build.js";
import { caseNames, runCase } from "./node-cases.js";
import { oneNode, runOnce } from "./one-node.js";

const reference = await createRuntime({ backends: [native()] });
afterAll(() => reference.close());

/** The node tests have few extreme values. These have every exponent, with subnormals and NaN. */
function anyFloats(seed) {
  const bits = Uint32Array.from({ length: 4099 }, (_, at) => Math.imul(at + seed, 0x9e3779b1));
  return { type: "f32", shape: [bits.length], data: new Float32Array(bits.buffer) };
}

const [x, y] = [anyFloats(0), anyFloats(1 << 20)];
const SWEEPS = {
  ...Object.fromEntries(
    ["Asin", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh"].map((name) => [name, oneNode(name, [x])]),
  ),
  Pow: oneNode("Pow", [x, y]),
  Mod: oneNode("Mod", [x, y], { fmod: 1 }),
  BitCast: oneNode("BitCast", [x], { to: TYPE_CODES.i32 }, { opset: 26, types: ["i32"] }),
};

for (const plugin of [cpu(), vulkan(), webgpu(), opencl()]) {
  const [{ absent }] = await listDevices({ backends: [plugin] });
  const isPresent = available(
    `${plugin.name} in ONNX's node tests`,
    !absent,
    `${absent?.reason}; ${absent?.remedy}`,
  );

  describe.runIf(isPresent)(plugin.name, () => {
    let runtime;
    beforeAll(async () => {
      runtime = await createRuntime({ backends: [plugin] });
    });
    afterAll(() => runtime.close());

    for (const name of caseNames)
      test(name, async () => {
        const expected = await runCase(reference, name);
        const given = await runCase(runtime, name).catch((error) => {
          if (error.code !== "unsupported") throw error;
          return error;
        });
        const lacksF64 = !runtime.device.arithmetic.f64 && given.message?.includes("has no f64");
        if (!lacksF64) expect(given).toEqual(expected);
      });

    for (const [name, built] of Object.entries(SWEEPS))
      test(`${name} of any floats`, async () => {
        expect(await runOnce(runtime, built)).toEqual(await runOnce(reference, built));
      });
  });
}
