// Many small launches through core, with the result checked and memory watched.

import { getHeapStatistics } from "node:v8";
import { add, createRuntime, type RuntimeOptions, type Tensor } from "@samebit/core";
import { collectGarbage } from "@samebit/plugin-api";
import { expectElements } from "./check.js";
import { Random } from "./random.js";

export interface SoakReport {
  /** Dispatches that reached the device. */
  readonly launches: number;
  /** The process's resident memory after each tenth of them, less the garbage and spare room in V8's heap. */
  readonly residentMiB: readonly number[];
  /** The part of each sample that is live JavaScript objects. The rest is native: the driver's, and Node's own. */
  readonly heapMiB: readonly number[];
  readonly peakDeviceBytes: number;
  /** Whether resident memory, at the lower of its last two samples, is within `SLACK_MIB` of the first half's peak. */
  readonly flat: boolean;
}

interface MemorySample {
  readonly residentMiB: number;
  readonly heapMiB: number;
}

const SLACK_MIB = 8;
const LAUNCHES_PER_READ = 500;

const toMiB = (sizeBytes: number): number => Math.round(sizeBytes / 2 ** 20);

/** Between collections V8's heap swings by tens of MiB, which would hide a leak or pass for one. */
function sampleMemory(): MemorySample {
  // Taken first, since V8 gives pages back to the system only some time after a collection.
  const nativeBytes = process.memoryUsage.rss() - getHeapStatistics().total_physical_size;
  collectGarbage();
  const liveBytes = getHeapStatistics().used_heap_size;
  return { residentMiB: toMiB(nativeBytes + liveBytes), heapMiB: toMiB(liveBytes) };
}

export async function soak(options: RuntimeOptions, launches: number): Promise<SoakReport> {
  const runtime = await createRuntime(options);
  try {
    // Fusion would turn the chain into far fewer launches.
    runtime.policy.restrict(["epilogue"], { source: "the soak" });
    const words = new Random(8).words(64);
    const samples: MemorySample[] = [];
    let total: Tensor<"u32"> = runtime.tensor(new Uint32Array(words.length));
    for (let done = 0; done < launches;) {
      using step = runtime.tensor(words);
      for (const end = Math.min(done + LAUNCHES_PER_READ, launches); done < end; done++) {
        using earlier = total;
        total = add(earlier, step);
      }
      expectElements(
        `the sum of ${done} steps`,
        await total.read(),
        words.map((word) => Math.imul(word, done)),
      );
      while (samples.length < Math.floor((10 * done) / launches)) samples.push(sampleMemory());
    }
    const { launchesIssued, peakBytes } = runtime.statistics();
    const residentMiB = samples.map((sample) => sample.residentMiB);
    const heapMiB = samples.map((sample) => sample.heapMiB);
    const flat = Math.min(...residentMiB.slice(-2)) <= Math.max(...residentMiB.slice(0, 5)) + SLACK_MIB;
    return { launches: launchesIssued, residentMiB, heapMiB, peakDeviceBytes: peakBytes, flat };
  } finally {
    await runtime.close();
  }
}
