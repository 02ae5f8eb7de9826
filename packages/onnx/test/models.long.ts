// Real models on the drivers, which take minutes to compile them, and MiniLM at every size.

import { createRuntime, listDevices } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { available } from "@samebit/drivers";
import { modelPath, modelsAvailable } from "@samebit/models";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { describe, expect, test } from "vitest";
import { loadModel } from "../src/index.js";
import DIGESTS from "./model-digests.json";
import { compilesFor, digestOf, modelResults, RUNS, SIZE_CLASSES } from "./real-models.js";

async function isPresent(plugin) {
  const [{ absent }] = await listDevices({ backends: [plugin] });
  return available(`${plugin.name} for real models`, !absent, `${absent?.reason}; ${absent?.remedy}`);
}

describe.runIf(modelsAvailable())("real models", { timeout: 1_200_000 }, async () => {
  for (const plugin of [vulkan(), webgpu(), opencl()]) {
    test.runIf(await isPresent(plugin)).each(Object.keys(RUNS))(
      `%s has its digest on ${plugin.name}`,
      async (name) => {
        await using runtime = await createRuntime({ backends: [plugin] });
        using model = await loadModel(runtime, modelPath(name));
        expect(await digestOf(await modelResults(model, RUNS[name]()))).toBe(DIGESTS[name]);
      },
    );
  }

  test("no length from 5 to 512, and no batch of up to 64, compiles a kernel", async () => {
    await using runtime = await createRuntime({ backends: [native(), cpu()] });
    using model = await loadModel(runtime, modelPath("minilm"));
    for (const size of SIZE_CLASSES) await compilesFor(runtime, model, ...size);
    const lengths = Array.from({ length: 508 }, (_, at) => [1, at + 5]);
    const batches = Array.from({ length: 64 }, (_, at) => [at + 1, 5 + ((7 * at) % 23)]);
    const compiling = [];
    for (const size of [...lengths, ...batches])
      if ((await compilesFor(runtime, model, ...size)) > 0) compiling.push(size);
    expect(compiling).toEqual([]);
  });
});
