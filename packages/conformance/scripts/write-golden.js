// `write-golden.js AREA` writes src/golden/digests/AREA.ts from what all the backends give, and nothing if two differ.
// Users keep digests, so it adds and removes entries but changes none, unless it is given --change.

import { writeFileSync } from "node:fs";
import { createRuntime } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { opencl } from "@samebit/opencl-ffi";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { Unsupported } from "../dist/check.js";
import { goldenAreas } from "../dist/golden/areas.js";
import { goldenResults } from "../dist/golden/checks.js";

const areaName = process.argv[2];
const area = goldenAreas[areaName];
if (!area) throw new Error(`Name one of the areas: ${Object.keys(goldenAreas).join(", ")}`);
const stored = area.digests;

const agreed = {};
const problems = [];
for (const backend of [cpu({ checking: true }), cpu(), native(), vulkan(), opencl(), webgpu()]) {
  const runtime = await createRuntime({ backends: [backend] });
  const device = runtime.device.capabilities.name;
  for (const { name, digest } of goldenResults(runtime, area)) {
    try {
      const found = await digest();
      if ((agreed[name] ??= found) !== found)
        problems.push(`${name}: ${device} differs from the interpreter`);
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
    }
  }
  console.error(`${device}: ${runtime.statistics().compiles} kernels`);
  await runtime.close();
}
if (!process.argv.includes("--change")) {
  const changed = Object.keys(agreed).filter((name) => name in stored && stored[name] !== agreed[name]);
  problems.push(...changed.map((name) => `${name}: it differs from the stored digest`));
}
if (problems.length > 0) {
  console.error(problems.join("\n"));
  process.exit(1);
}

const lines = Object.entries(agreed).map(([name, digest]) => `  "${name}": "${digest}",\n`);
writeFileSync(
  new URL(`../src/golden/digests/${areaName}.ts`, import.meta.url),
  `// Written by scripts/write-golden.js.\n\n// prettier-ignore\n` +
    `export const digests: Readonly<Record<string, string>> = {\n${lines.join("")}};\n`,
);
