// The runtimes of this package's tests. An absent driver fails under CI, and elsewhere is left out with a notice.

import { createRuntime, listDevices } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { available } from "@samebit/drivers";
import { afterAll } from "vitest";

const opened = [];
afterAll(() => Promise.all(opened.map((runtime) => runtime.close())));

/** A runtime on the first of the backends that has a device: by default, the fastest. It closes with the test file. */
export async function open(backends = [native(), cpu()], options = {}) {
  const runtime = await createRuntime({ backends, ...options });
  opened.push(runtime);
  return runtime;
}

export async function isPresent(plugin) {
  const [{ absent }] = await listDevices({ backends: [plugin] });
  return available(`${plugin.name} in linalg's tests`, !absent, `${absent?.reason}; ${absent?.remedy}`);
}
