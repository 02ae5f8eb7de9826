// Runs the scenario named by its argument, in this thread or in workers, and prints what came of it.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { native } from "@samebit/cpu-native";
import { openDevice, testContext } from "@samebit/harness";
import { churn, churned, endless } from "./kernels.js";

const MIB = 2 ** 20;

const report = (text) => (isMainThread ? console.log(text) : parentPort.postMessage(text));
const countIn = (folder) => readdirSync(`/proc/self/${folder}`).length;
const mappings = (permissions) =>
  readFileSync("/proc/self/maps", "utf8")
    .split("\n")
    .filter((line) => line.includes(` ${permissions}`) && / 0 *$/.test(line)).length;

/** A device that holds 64 MiB, and has run work on its threads. */
async function start(options) {
  const { device } = await openDevice(native(), options);
  const buffer = device.allocate(64 * MIB);
  const mebibyte = new Uint8Array(MIB).fill(0x7f);
  for (let at = 0; at < 64; at++) device.write(buffer, at * MIB, mebibyte);
  async function submit(kernel, scalars) {
    const pipeline = await device.compile(kernel, { math: "strict" });
    const buffers = [{ buffer, offsetBytes: 0, sizeBytes: 16 }];
    return device.submit([{ pipeline, buffers, scalars: Uint32Array.from(scalars), grid: [4, 1, 1] }]);
  }
  await submit(churn, [1_000_000]);
  const word = new Uint32Array(1);
  await device.read(buffer, 0, new Uint8Array(word.buffer));
  return { device, submit, isRight: word[0] === churned(0x7f7f7f7f, 1_000_000) };
}

async function inWorker(scenario) {
  const worker = new Worker(new URL(import.meta.url), { workerData: scenario });
  worker.on("message", (text) => text === "running" && worker.terminate());
  await once(worker, "exit");
}

/** Says whether doing something four more times leaves threads, code or memory behind. */
async function reportLeaks(act, settle = () => {}) {
  const measure = () => [
    countIn("task"),
    countIn("fd"),
    mappings("r-x"),
    process.memoryUsage.rss() / (128 * MIB),
  ];
  await act();
  await settle();
  const before = measure();
  for (let turn = 0; turn < 4; turn++) await act();
  for (let attempt = 0; attempt < 100; attempt++) {
    await settle();
    if (measure().every((value, at) => value < before[at] + 1)) return report("no leak");
    await sleep(20);
  }
  report(`from ${before} to ${measure()}`);
}

const scenarios = {
  leave: async () => report((await start()).isRight),

  async unawaited() {
    const { submit } = await start();
    void submit(churn, [50_000_000]).then(() => report("finished"));
  },

  async exit() {
    void (await start()).submit(endless, []);
    await sleep(20);
    report("running");
    process.exit(0);
  },

  async stuck() {
    const { submit } = await start();
    void submit(endless, []);
    await sleep(20);
    report("running");
  },

  /** Its threads notify it again and again. */
  async busy() {
    const { submit } = await start();
    for (let turn = 0; ; turn++) {
      await submit(churn, [300_000]);
      if (turn === 3) report("running");
    }
  },

  async timeout() {
    const { submit } = await start({ timeoutMs: 1000 });
    await submit(endless, []).catch(({ code }) => report(code));
  },

  workers: () => reportLeaks(() => Promise.all(["leave", "stuck", "busy", "exit"].map(inWorker))),

  dropped: () => reportLeaks(start, async () => (globalThis.gc(), sleep(0))),

  async pileUp() {
    const startBytes = process.memoryUsage.rss();
    for (let turn = 0; turn < 12; turn++) await start();
    report(process.memoryUsage.rss() - startBytes < 400 * MIB);
  },

  async pages() {
    const { isRight } = await start();
    report(`${isRight}, ${mappings("r-x") > 0}, ${readFileSync("/proc/self/maps", "utf8").match(/ .wx. /g)}`);
  },

  async forbidden() {
    const { default: koffi } = await import("koffi");
    const prctl = koffi.load(null).func("int prctl(int, size_t, void *, size_t, size_t)");
    const [PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, MODE_FILTER] = [22, 38, 2];
    const [LOAD, IF_EQUAL, IF_SET, RETURN] = [0x20, 0x15, 0x45, 0x06];
    const [MPROTECT, PROT_EXEC, EPERM, ALLOW] = [10, 4, 0x0005_0001, 0x7fff_0000];
    // As systemd's MemoryDenyWriteExecute does. An instruction is a code, two jumps and a constant.
    const filter = Uint32Array.from(
      [
        [LOAD, 0, 0, 0],
        [IF_EQUAL, 0, 3, MPROTECT],
        [LOAD, 0, 0, 32],
        [IF_SET, 0, 1, PROT_EXEC],
        [RETURN, 0, 0, EPERM],
        [RETURN, 0, 0, ALLOW],
      ].flatMap(([code, yes, no, constant]) => [code | (yes << 16) | (no << 24), constant]),
    );
    prctl(PR_SET_NO_NEW_PRIVS, 1, null, 0, 0);
    prctl(PR_SET_SECCOMP, MODE_FILTER, BigUint64Array.of(6n, koffi.address(filter)), 0, 0);
    await scenarios.probe();
  },

  async probe() {
    const { reason, remedy, adapters } = await native().probe(testContext());
    report(adapters?.[0].capabilities.computeUnits ?? `${reason}; ${remedy}`);
  },
};

await scenarios[isMainThread ? process.argv[2] : workerData]();
