// Programs whose resident memory is measured, each in a process of its own. It prints the growth in MiB.

import { cpu } from "@samebit/cpu-reference";
import { createEnvironment } from "@samebit/env-registry";
import { setTimeout } from "node:timers/promises";
import { productKernel } from "./own-product.js";

const MIB = 2 ** 20;
const [name, threads] = process.argv.slice(2);
const environment = createEnvironment({ source: { SAMEBIT_THREADS: threads } });
const { adapters } = await cpu().probe({ environment, log() {} });
const bytes = new Uint8Array(4 * MIB).fill(1);
const start = process.memoryUsage.rss();
const growthMiB = () => (process.memoryUsage.rss() - start) / MIB;

/** A device, with a launch that is large enough for the workers and reads all of a buffer of 4 MiB. */
async function open() {
  const device = await adapters[0].open({});
  const layout = { offset: 0, batchStride: 0, rowStride: 1024, columnStride: 1 };
  const problem = { type: "f32", batches: 1, m: 1, n: 1024, k: 1024, a: layout, b: layout };
  const pipeline = await device.compile(productKernel(problem), { math: "strict" });
  const buffers = [8192, bytes.length, 8192].map((sizeBytes) => ({
    buffer: device.allocate(sizeBytes),
    offsetBytes: 0,
    sizeBytes,
  }));
  return { device, launch: { pipeline, buffers, scalars: new Uint32Array(), grid: [1024, 1, 1] } };
}

const programs = {
  /** Keeps hold of every closed device, with its pipeline and buffers. */
  async closing() {
    const kept = (globalThis.kept = []);
    for (let round = 0; round < 3; round++) {
      const { device, launch } = await open();
      const buffer = device.allocate(256 * MIB);
      for (let at = 0; at < buffer.sizeBytes; at += bytes.length) device.write(buffer, at, bytes);
      await device.submit([launch]);
      await device.close();
      kept.push(device, launch, buffer);
    }
    // The engine unmaps the memory on another thread.
    for (let tries = 0; tries < 40 && growthMiB() > 100; tries++) await setTimeout(50);
    return growthMiB();
  },

  async uploading() {
    const { device, launch } = await open();
    let done = await device.submit([launch]);
    for (let round = 0; round < 200; round++) {
      device.write(launch.buffers[1].buffer, 0, bytes);
      done = device.submit([launch]);
    }
    const grown = growthMiB();
    await done;
    return grown;
  },
};

console.log(await programs[name]());
