// `write-digests.js [BACKEND...]` writes test/model-digests.json from what the backends give: by default all five,
// which takes minutes. It writes nothing if two differ. Build first.

import { writeFileSync } from "node:fs";
import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { modelPath } from "@samebit/models";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { loadModel } from "../dist/index.js";
import { digestOf, modelResults, RUNS } from "../test/real-models.js";

const named = process.argv.slice(2);
const backends = [native(), cpu(), vulkan(), webgpu(), opencl()].filter(
  ({ name }) => named.length === 0 || named.includes(name),
);
if (backends.length < Math.max(2, named.length)) throw new Error("Name at least two backends, or none");

const agreed = {};
for (const backend of backends) {
  const runtime = await createRuntime({ backends: [backend] });
  for (const [name, runs] of Object.entries(RUNS)) {
    const model = await loadModel(runtime, modelPath(name));
    const found = await digestOf(await modelResults(model, runs()));
    model.dispose();
    console.error(`${backend.name} ${name} ${found}`);
    if ((agreed[name] ??= found) !== found)
      throw new Error(`${name}: ${backend.name} differs from ${backends[0].name}`);
  }
  await runtime.close();
}
writeFileSync(new URL("../test/model-digests.json", import.meta.url), `${JSON.stringify(agreed, null, 2)}\n`);
