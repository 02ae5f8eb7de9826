import { CpuDevice } from "../src/device.js";
import { fusesMultiplyAdd } from "../src/features.js";
import { currentHost } from "../src/runtime/host.js";

/** A device on a machine that may differ from this one: more cores, no shared memory, or no fused `fma`. */
export async function deviceOn({
  threads = 2,
  sharedMemory = true,
  fused = true,
  host = currentHost(),
  ...options
} = {}) {
  const target = { sharedMemory, fusedMultiplyAdd: fused && (await fusesMultiplyAdd(host)) };
  return new CpuDevice({ host, target, pool: { threads, idleMs: 1000, log() {} } }, options);
}

export function upload(device, array) {
  const bytes = new Uint8Array(Math.ceil(array.byteLength / 16) * 16);
  bytes.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
  const buffer = device.allocate(bytes.length);
  device.write(buffer, 0, bytes);
  return { buffer, offsetBytes: 0, sizeBytes: bytes.length };
}

export async function download(device, { buffer, sizeBytes }, Type = Uint32Array) {
  const bytes = new Uint8Array(sizeBytes);
  await device.read(buffer, 0, bytes);
  return new Type(bytes.buffer);
}

export function launchOf(pipeline, buffers, scalars = [], grid = [1, 1, 1]) {
  return { pipeline, buffers, scalars: Uint32Array.from(scalars), grid };
}
