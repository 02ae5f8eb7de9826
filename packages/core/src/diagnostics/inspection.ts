// A look at what kernels are, and at what they wrote.

import { defineSwitches, integer, path } from "@samebit/env-registry";
import { printKernel } from "@samebit/kernel";
import { elementBytes } from "@samebit/kernel/ir";
import { DeviceError, type Device, type Launch } from "@samebit/plugin-api";
import type { Host } from "../host.js";
import { nodeProcess } from "../platform.js";
import { decode } from "../memory/host-data.js";
import { describeLaunch, origins, writeFiles, type Observer } from "./observer.js";

export const inspectionSwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    dump: integer({
      name: "DUMP",
      min: 0,
      max: 256,
      outOfRange: "clamp",
      default: 0,
      group: "Debugging",
      description: "How many leading values to show from every buffer that a launch wrote.",
    }),
    keepFiles: path({
      name: "KEEP_FILES",
      group: "Debugging",
      description:
        "A directory that keeps each generated kernel's IR and source, and its binary and options where it has them. Your own kernels then carry line information.",
    }),
  },
});

function dumpWrites(inner: Device, id: string, count: number, { print }: Host): Partial<Device> {
  async function submitAndShow(launch: Launch, launchIndex: number): Promise<readonly number[]> {
    // Each launch is the first of its own submission, so its failure must be given its place in the whole.
    const submitted = inner.submit([launch]).catch((error: unknown) => {
      if (!(error instanceof DeviceError) || error.launchIndex === undefined) throw error;
      throw new DeviceError(error.code, error.message, { cause: error, launchIndex });
    });
    const lines = (origins.get(launch)?.written ?? []).map(async ({ binding, element }) => {
      const range = launch.buffers[binding];
      if (!range) return;
      const sizeBytes = Math.min(count * elementBytes[element], range.sizeBytes);
      const skipped = range.offsetBytes % 4;
      const bytes = new Uint8Array(Math.ceil((skipped + sizeBytes) / 4) * 4);
      await inner.read(range.buffer, range.offsetBytes - skipped, bytes);
      const values = decode(element, bytes.slice(skipped, skipped + sizeBytes));
      print(`samebit-dump ${id} ${describeLaunch(launch)} buffer ${binding}: ${values.join(" ")}`);
    });
    return (await Promise.all([submitted, ...lines]))[0] ?? [];
  }
  return { submit: async (launches) => (await Promise.all(launches.map(submitAndShow))).flat() };
}

let keptCount = 0;

function keepFiles(inner: Device, id: string, directory: string, host: Host): Partial<Device> {
  return {
    compile(kernel, options) {
      const thread = nodeProcess?.getBuiltinModule("node:worker_threads").threadId ?? 0;
      const stem = [kernel.name.slice(0, 60), id, nodeProcess?.pid, thread, keptCount++]
        .join("-")
        .replace(/[^\w-]/g, "_");
      const keep = (extension: string, contents: string | Uint8Array): string => {
        const file = `${directory}/${stem}.${extension.replace(/^\./, "")}`;
        writeFiles("SAMEBIT_KEEP_FILES", host, (fs) => {
          fs.mkdirSync(directory, { recursive: true });
          fs.writeFileSync(file, contents);
        });
        return file;
      };
      keep("ir", printKernel(kernel));
      return inner.compile(kernel, { ...options, keep });
    },
  };
}

export function inspectionObservers(host: Host): Observer[] {
  const { dump, keepFiles: directory } = host.environment.read(inspectionSwitches);
  const observers: Observer[] = [];
  if (dump > 0) observers.push({ wrap: (device, id) => dumpWrites(device, id, dump, host) });
  if (directory !== undefined)
    observers.push({ wrap: (device, id) => keepFiles(device, id, directory, host) });
  return observers;
}
