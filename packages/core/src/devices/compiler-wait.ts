// Tells the user, once for a device, when a long silence is its compiler's doing.

import type { Capabilities, Device, Pipeline } from "@samebit/plugin-api";
import { wrapDevice } from "../diagnostics/observer.js";
import type { Host } from "../host.js";

const LONG_WAIT_MS = 2000;
/** The wait is sampled, so that time for which the program itself blocks the event loop does not count. */
const SAMPLE_MS = 100;
/** Kernels that compile one after another make one wait, unless so many samples in a row find none. */
const IDLE_SAMPLES = 3;

/** Calls `report` once work has been pending for a long time. It has no timer while there is none. */
class WaitMonitor {
  readonly #report: () => void;
  #pendingCount = 0;
  #timer: ReturnType<typeof setInterval> | undefined;
  #stopped = false;

  constructor(report: () => void) {
    this.#report = report;
  }

  track(work: Promise<unknown>): void {
    if (this.#stopped) return;
    this.#pendingCount++;
    const settle = (): number => this.#pendingCount--;
    work.then(settle, settle);
    if (this.#timer === undefined) this.#startSampling();
  }

  stop(): void {
    this.#stopped = true;
    clearInterval(this.#timer);
  }

  #startSampling(): void {
    let [waitedMs, idleSamples] = [0, 0];
    this.#timer = setInterval(() => {
      if (this.#pendingCount > 0) [waitedMs, idleSamples] = [waitedMs + SAMPLE_MS, 0];
      else if (++idleSamples === IDLE_SAMPLES) {
        clearInterval(this.#timer);
        this.#timer = undefined;
      }
      if (waitedMs < LONG_WAIT_MS) return;
      this.stop();
      this.#report();
    }, SAMPLE_MS);
    // A browser's timer is a number.
    (this.#timer as { unref?(): void }).unref?.();
  }
}

/** A submission counts once those before it have ended, so that a long queue is not taken for a compiler. */
function watchFirstLaunches(device: Device, monitor: WaitMonitor): Device["submit"] {
  const launched = new WeakSet<Pipeline>();
  let previous: Promise<unknown> = Promise.resolve();
  return (launches) => {
    const submitted = device.submit(launches);
    const isFirst = launches.some(({ pipeline }) => !launched.has(pipeline));
    if (isFirst) {
      for (const { pipeline } of launches) launched.add(pipeline);
      const track = (): void => monitor.track(submitted);
      previous.then(track, track);
    }
    previous = submitted;
    return submitted;
  };
}

export function reportCompilerWaits(
  device: Device,
  id: string,
  { kind, slowCompiler, checksAccesses }: Capabilities,
  { log }: Host,
): Device {
  // On other devices, a slow first launch is only a large job.
  const compilesAtLaunch = slowCompiler === true || (kind === "software" && !checksAccesses);
  const monitor = new WaitMonitor(() => {
    const advice = compilesAtLaunch
      ? "It also compiles at each kernel's first launch. On a processor, the backends native() and cpu() start far sooner."
      : "A compiled function's `prepare` moves this wait ahead of its first call.";
    log("warn", `${id}: waiting over ${LONG_WAIT_MS / 1000} s for its compiler. ${advice}`);
  });
  return wrapDevice(device, id, {
    wrap: () => ({
      compile(kernel, options) {
        const compiled = device.compile(kernel, options);
        monitor.track(compiled);
        return compiled;
      },
      saver: device.saver,
      ...(compilesAtLaunch && { submit: watchFirstLaunches(device, monitor) }),
      close: () => device.close().finally(() => monitor.stop()),
    }),
  });
}
