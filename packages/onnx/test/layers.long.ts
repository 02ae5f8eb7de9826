import { createRuntime, listDevices } from "@samebit/core";
import { cpu } from "@samebit/cpu-reference";
import { available } from "@samebit/drivers";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { expect, test } from "vitest";
import { digestOf } from "./layer-cases.js";
import digests from "./layer-digests.json" with { type: "json" };

for (const plugin of [cpu({ checking: true }), opencl(), vulkan(), webgpu()])
  test(`the layers have the same bits on ${plugin.name}`, { timeout: 900_000 }, async ({ skip }) => {
    const [{ absent }] = await listDevices({ backends: [plugin] });
    if (!available(`${plugin.name} in onnx's tests`, !absent, `${absent?.reason}; ${absent?.remedy}`)) skip();
    const runtime = await createRuntime({ backends: [plugin] });
    const found = {};
    try {
      for (const operator of Object.keys(digests)) found[operator] = await digestOf(runtime, operator);
    } finally {
      await runtime.close();
    }
    expect(found).toEqual(digests);
  });
