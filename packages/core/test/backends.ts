// The backends that core's tests run on. An absent driver fails under CI, and elsewhere is left out with a notice.

import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { available, isLong } from "@samebit/drivers";
import { opencl } from "@samebit/opencl-ffi";
import type { Plugin } from "@samebit/plugin-api";
import { closedAfterFile } from "@samebit/vitest-config/closing";
import { vulkan } from "@samebit/vulkan-addon";
import { webgpu } from "@samebit/webgpu";
import { createRuntime, listDevices, type Runtime, type RuntimeOptions } from "../src/index.js";

export interface Backend {
  readonly name: string;
  readonly plugin: Plugin;
  /** A new runtime, which is closed when the test file ends. */
  open(options?: Omit<RuntimeOptions, "backends">): Promise<Runtime>;
}

function backend(name: string, plugin: Plugin): Backend {
  return {
    name,
    plugin,
    open: async (options) => closedAfterFile(await createRuntime({ ...options, backends: [plugin] })),
  };
}

async function ifPresent(plugin: Plugin): Promise<Backend[]> {
  const [report] = await listDevices({ backends: [plugin] });
  const absent = report?.absent;
  const present = available(
    `${plugin.name} in core's tests`,
    !absent,
    `${absent?.reason}; ${absent?.remedy}`,
  );
  return present ? [backend(plugin.name, plugin)] : [];
}

export const compiled = backend("cpu", cpu());
export const checking = backend("checking", cpu({ checking: true }));
/** `native`, where this machine can run it. */
export const generated = await ifPresent(native());
export const processors = [compiled, checking, ...generated];
export const everyDriver = (await Promise.all([vulkan(), opencl(), webgpu()].map(ifPresent))).flat();
/** PoCL takes a second to compile a kernel. On each change, the conformance kit runs every operation on it. */
export const drivers = everyDriver.filter(({ name }) => isLong || name !== "opencl");
/** On each change WebGPU stands for the drivers, since it flushes subnormals and packs narrow types. */
export const backends = [...processors, ...drivers.filter(({ name }) => isLong || name === "webgpu")];
