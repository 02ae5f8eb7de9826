// The native backend's compiler and capabilities on a processor that Bochs emulates, for machines without AVX-512.

import { available, bochsPython } from "@samebit/drivers";
import { DeviceError, DeviceQueue } from "@samebit/plugin-api";
import { probe } from "../../dist/adapters.js";
import { native } from "../../dist/index.js";
import { x64 } from "../../dist/x64/index.js";
import { Bochs } from "./bochs.js";
import { JUNK } from "./image.js";
import { runLaunch } from "./launch.js";

function openDevice(set, { timeoutMs }) {
  const bochs = new Bochs();
  const queue = new DeviceQueue({ name: "emulated", timeoutMs, onFailure: bochs.close });
  let launchCount = 0;
  return {
    allocate(sizeBytes) {
      queue.assertUsable();
      if (sizeBytes > 2 ** 30)
        throw new DeviceError("out-of-memory", `The emulator has no ${sizeBytes} bytes`);
      return { sizeBytes, bytes: new Uint8Array(sizeBytes).fill(JUNK) };
    },
    free() {
      if (queue.closed) queue.assertUsable();
    },
    write(buffer, offsetBytes, bytes) {
      const copy = new Uint8Array(bytes);
      queue.post(() => buffer.bytes.set(copy, offsetBytes));
    },
    read: (buffer, offsetBytes, into) =>
      queue.add(() => into.set(buffer.bytes.subarray(offsetBytes, offsetBytes + into.length))),
    async compile(kernel) {
      queue.assertUsable();
      return { kernel, compiled: x64.compile(kernel, set) };
    },
    source: (kernel) => x64.compile(kernel, set).listing(),
    submit: ([...launches]) =>
      queue.add(async () => {
        for (const [launchIndex, launch] of launches.entries()) {
          await runLaunch(bochs, launch, launchCount++ % 4 === 3 ? "start" : "end").catch((cause) => {
            const message = `The kernel ${launch.pipeline.kernel.name} failed: ${cause.message}`;
            throw new DeviceError("kernel-fault", message, { cause, launchIndex });
          });
        }
      }),
    close: () => queue.close(bochs.close),
  };
}

/** Under `SAMEBIT_NATIVE_ISA=avx2` it runs code that the processor can run too, which tells Bochs's faults from ours. */
export default function emulated() {
  const architecture = { ...x64, detect: () => ({ name: "Bochs", sets: ["avx2", "avx512"] }) };
  return {
    ...native(),
    name: "emulated",
    async probe(context) {
      const remedy = "run `pnpm drivers`";
      if (process.arch !== "x64" || !available("AVX-512, on the Bochs emulator", bochsPython(), remedy))
        return { available: false, reason: "Bochs is not installed", remedy };
      const found = probe(architecture, context);
      if (!found.available) return found;
      const [{ capabilities }] = found.adapters;
      const set = capabilities.driver.match(/avx\d+/)[0];
      return {
        available: true,
        adapters: [{ capabilities, open: async (options) => openDevice(set, options) }],
      };
    },
  };
}
