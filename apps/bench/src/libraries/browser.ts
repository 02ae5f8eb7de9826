// The parts of a browser that the peers need in order to use threads and WebGPU under Node.

import { resolveObjectURL } from "node:buffer";
import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";

interface Gpu {
  requestAdapter(options: object): Promise<{ info: { device: string } } | null>;
}

const WORKER_START = `
const { parentPort, workerData } = require("node:worker_threads");
Object.assign(globalThis, { self: globalThis, postMessage: (data) => parentPort.postMessage(data) });
workerData.text().then((source) => {
  (0, eval)(source);
  parentPort.on("message", (data) => self.onmessage({ data }));
});`;

class BlobWorker extends Worker {
  onmessage: ((event: { data: unknown }) => void) | undefined;

  constructor(url: string) {
    super(WORKER_START, { eval: true, workerData: resolveObjectURL(url) });
    this.on("message", (data: unknown) => this.onmessage?.({ data }));
  }
}

function defineNavigator(more: object = {}): void {
  const value = { userAgent: "Node.js", hardwareConcurrency: availableParallelism(), ...more };
  Object.defineProperty(globalThis, "navigator", { value, configurable: true });
}

export function provideWorkers(): void {
  // Later engines have it on, and no such flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--experimental-wasm-relaxed-simd");
  defineNavigator();
  Object.assign(globalThis, { Worker: BlobWorker });
}

/** Dawn, with the guards off that Samebit turns off. Gives the adapter's name. */
export async function provideWebGpu(): Promise<string> {
  const { create, globals } = await import("webgpu");
  const toggles =
    "allow_unsafe_apis,disable_robustness,disable_workgroup_init,disable_polyfills_on_integer_div_and_mod";
  const gpu = create([`enable-dawn-features=${toggles}`]) as Gpu;
  Object.assign(globalThis, globals);
  defineNavigator({ gpu });
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("no WebGPU adapter");
  return adapter.info.device;
}
