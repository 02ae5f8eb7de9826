// The child process: one device on Dawn, driven by messages in the order that they come.

import { DeviceError, type Device, type DeviceBuffer, type Pipeline } from "@samebit/plugin-api";
import { messageOf } from "../errors.js";
import { openDawn, probeDawn } from "./dawn.js";
import type { Calls, Reply, Request } from "./messages.js";

const buffers = new Map<number, DeviceBuffer>();
const pipelines = new Map<number, Pipeline>();
let device: Device | undefined;

function present<T>(item: T | undefined, what: string): T {
  if (item === undefined) throw new DeviceError("driver", `Dawn's process has no such ${what}`);
  return item;
}

const opened = (): Device => present(device, "device");
const bufferOf = (id: number): DeviceBuffer => present(buffers.get(id), "buffer");

const calls: Calls = {
  async list() {
    const probe = await probeDawn();
    return probe.available
      ? { ...probe, adapters: probe.adapters.map((found) => found.capabilities) }
      : probe;
  },
  async open(adapter, options) {
    device = await openDawn(adapter, options);
  },
  allocate: (id, sizeBytes) => void buffers.set(id, opened().allocate(sizeBytes)),
  free(id) {
    opened().free(bufferOf(id));
    buffers.delete(id);
  },
  write: (id, offsetBytes, bytes) => opened().write(bufferOf(id), offsetBytes, bytes),
  async read(id, offsetBytes, sizeBytes) {
    const bytes = new Uint8Array(sizeBytes);
    await opened().read(bufferOf(id), offsetBytes, bytes);
    return bytes;
  },
  compile: async (id, kernel, math) => void pipelines.set(id, await opened().compile(kernel, { math })),
  release: (id) => void pipelines.delete(id),
  submit: (launches) =>
    opened().submit(
      launches.map(({ pipeline, buffers: ranges, scalars, grid }) => ({
        pipeline: present(pipelines.get(pipeline), "pipeline"),
        buffers: ranges.map(([id, offsetBytes, sizeBytes]) => ({
          buffer: bufferOf(id),
          offsetBytes,
          sizeBytes,
        })),
        scalars: Uint32Array.from(scalars),
        grid,
      })),
    ),
};

async function answer({ id, call, args }: Request): Promise<Reply> {
  try {
    return { id, value: await (calls[call] as (...args: readonly unknown[]) => unknown)(...args) };
  } catch (error) {
    const code = error instanceof DeviceError ? error.code : "driver";
    return { id, failure: { code, message: messageOf(error) } };
  }
}

process.on("message", (request: Request) => void answer(request).then((reply) => process.send?.(reply)));
// An ordinary exit would wait for the device, which may never finish.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
// Ctrl-C reaches the whole process group, and what it means is for the program to decide.
process.on("SIGINT", () => undefined);
