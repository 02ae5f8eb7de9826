// The runtimes of this package's tests. An absent driver fails under CI, and elsewhere is left out with a notice.

import { createRuntime, listDevices } from "@samebit/core";
import { native } from "@samebit/cpu-native";
import { cpu } from "@samebit/cpu-reference";
import { available } from "@samebit/drivers";
import { closedAfterFile } from "@samebit/vitest-config/closing";

/** A runtime on the first of the backends that has a device: by default, the fastest. It closes with the test file. */
export async function open(backends = [native(), cpu()], options = {}) {
  return closedAfterFile(await createRuntime({ backends, ...options }));
}

export async function isPresent(plugin) {
  const [{ absent }] = await listDevices({ backends: [plugin] });
  return available(`${plugin.name} in linalg's tests`, !absent, `${absent?.reason}; ${absent?.remedy}`);
}
