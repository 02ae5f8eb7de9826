// Small programs whose way of ending is under test: `node program.js NAME`. Each prints one line.

import { once } from "node:events";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { openDevice, runKernel } from "@samebit/harness";
import { vulkan } from "../dist/index.js";
import { spinLaunch, step } from "./samples.js";

const open = async (options) => (await openDevice(vulkan(), options)).device;
const start = (name) => new Worker(new URL(import.meta.url), { workerData: name });
const answer = async (worker) => (await Promise.all([once(worker, "message"), once(worker, "exit")]))[0][0];

async function compute(device) {
  const arrays = [Uint32Array.of(1, 2, 3, 4), new Uint32Array(4)];
  return (await runKernel(device, step, { arrays, scalars: [1] }))[1].join();
}

/** Leaves a launch running and a build under way. */
async function busy() {
  const device = await open();
  void device.submit([await spinLaunch(device, 400)]);
  void device.compile(step, { math: "strict" });
  return "busy";
}

const programs = {
  unclosed: async () => compute(await open()),
  async closed() {
    const device = await open();
    return compute(device).finally(() => device.close());
  },
  busy,
  async exits() {
    console.log(await busy());
    process.exit(0);
  },
  async timeout() {
    const device = await open({ timeoutMs: 1 });
    const launch = await spinLaunch(device, 800);
    const waits = [device.submit([launch]), device.read(launch.buffers[0].buffer, 0, new Uint8Array(16))];
    const outcomes = [
      ...(await Promise.allSettled(waits)),
      ...(await Promise.allSettled([device.submit([])])),
    ];
    await device.close();
    return outcomes.map(({ reason }) => reason.code).join();
  },
  async workers() {
    const inTurn = [await answer(start("closed")), await answer(start("unclosed"))];
    const atOnce = await Promise.all(
      ["closed", "unclosed", "closed", "unclosed"].map((name) => answer(start(name))),
    );
    return [...inTurn, ...atOnce].join(" ");
  },
  async terminated() {
    const worker = start("busy");
    await once(worker, "message");
    await worker.terminate();
    return programs.closed();
  },
};

if (isMainThread) console.log(await programs[process.argv[2]]());
else parentPort.postMessage(await programs[workerData]());
