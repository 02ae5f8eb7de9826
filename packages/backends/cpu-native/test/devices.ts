import { available } from "@samebit/drivers";
import { testContext } from "@samebit/harness";
import { expect, onTestFinished } from "vitest";
import { native } from "../src/index.js";

const probe = await native().probe(testContext());
export const hasDevice = available("native", probe.available, `${probe.reason}; ${probe.remedy}`);
export const onLinux = hasDevice && process.platform === "linux";

export const STRICT = { math: "strict" };
export const failsWith = (code) => expect.objectContaining({ name: "DeviceError", code });

/** A device for one test, which may have more threads than this machine has cores, or another compiler. */
export async function open({ threads = 2, compile, log = () => {}, ...options } = {}) {
  const [{ NativeDevice }, { loadRuntime }, { x64 }] = await Promise.all([
    import("../src/device.js"),
    import("../src/runtime.js"),
    import("../src/x64/index.js"),
  ]);
  const target = { architecture: { ...x64, compile: compile ?? x64.compile }, set: "avx2" };
  const device = new NativeDevice({ target, runtime: loadRuntime(x64), threads, log }, options);
  onTestFinished(() => device.close());
  return device;
}

/** The pipeline, with a cost that sends each of its launches to all threads. */
export const costly = (pipeline) => ({ ...pipeline, cost: () => Infinity });

export function upload(device, words) {
  const sizeBytes = Math.ceil(words.byteLength / 16) * 16;
  const buffer = device.allocate(sizeBytes);
  device.write(buffer, 0, new Uint8Array(words.buffer));
  return { buffer, offsetBytes: 0, sizeBytes, length: words.length };
}

export async function download(device, { buffer, length }) {
  const words = new Uint32Array(length);
  await device.read(buffer, 0, new Uint8Array(words.buffer));
  return words;
}

export const launchOf = (pipeline, buffers, scalars = [], grid = [1, 1, 1]) => ({
  pipeline,
  buffers,
  scalars: Uint32Array.from(scalars),
  grid,
});
