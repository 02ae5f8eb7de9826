// A trace in Chrome's format, which Perfetto and chrome://tracing open.

import { choiceList, defineSwitches, integer, path } from "@samebit/env-registry";
import type { Host } from "../host.js";
import { atCloseOrExit, nodeProcess } from "../platform.js";
import { describeLaunch, origins, writeFiles, type Observer } from "./observer.js";

const KINDS = ["launch", "memory", "stall"] as const;
type Kind = (typeof KINDS)[number];
const MAX_EVENTS = 1_000_000;

export const profileSwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    file: path({
      name: "PROFILE",
      group: "Measuring",
      description:
        "Path for a Chrome-format trace of the first million events; %p stands for the process id.",
    }),
    kinds: choiceList({
      name: "PROFILE_EVENTS",
      choices: KINDS,
      default: KINDS,
      group: "Measuring",
      description: "What to record: launch (device time), memory (transfers) and stall (host waits).",
    }),
    minMicroseconds: integer({
      name: "PROFILE_MIN_US",
      min: 0,
      default: 0,
      group: "Measuring",
      description: "Leave shorter events out of the trace.",
    }),
  },
});

/** By path, so that all the runtimes of a process share one trace. */
const traces = new Map<string, object[]>();

export function wantsTimestamps({ environment }: Host): boolean {
  const { file, kinds } = environment.read(profileSwitches);
  return file !== undefined && kinds.includes("launch");
}

const nowMicroseconds = (): number => performance.now() * 1000;

export function profileObservers(host: Host): Observer[] {
  const { file, kinds, minMicroseconds } = host.environment.read(profileSwitches);
  if (file === undefined) return [];
  const pid = nodeProcess?.pid ?? 0;
  const events = traces.get(file) ?? [];
  traces.set(file, events);

  function record(kind: Kind, name: string, start: number, duration: number, args: object = {}): void {
    if (!kinds.includes(kind) || duration < minMicroseconds || events.length >= MAX_EVENTS) return;
    events.push({ name, cat: kind, ph: "X", ts: start, dur: duration, pid, tid: KINDS.indexOf(kind), args });
  }

  const save = atCloseOrExit(() =>
    writeFiles("SAMEBIT_PROFILE", host, (fs) =>
      fs.writeFileSync(file.replaceAll("%p", String(pid)), JSON.stringify({ traceEvents: events })),
    ),
  );
  let idleSince = 0;
  /** A read can be reported before the submission that it waited for. */
  let lastSubmission: Promise<unknown> = Promise.resolve();

  const wrap: Observer["wrap"] = (inner, device) => ({
    write(buffer, offsetBytes, bytes) {
      const start = nowMicroseconds();
      inner.write(buffer, offsetBytes, bytes);
      record("memory", "write", start, nowMicroseconds() - start, { device, bytes: bytes.length });
    },
    async read(buffer, offsetBytes, into) {
      const called = nowMicroseconds();
      const earlier = lastSubmission;
      await inner.read(buffer, offsetBytes, into);
      await earlier;
      const start = Math.max(called, idleSince);
      record("memory", "read", start, nowMicroseconds() - start, { device, bytes: into.length });
    },
    // The device gives durations alone, so a submission's launches are laid end to end from when it could start.
    async submit(launches) {
      const called = nowMicroseconds();
      const submission = inner.submit(launches);
      lastSubmission = submission.catch(() => undefined);
      const times = await submission;
      let start = Math.max(called, idleSince);
      idleSince = nowMicroseconds();
      const share = (idleSince - start) / launches.length;
      for (const [at, launch] of launches.entries()) {
        const duration = times?.[at] ?? share;
        const args = {
          device,
          launch: describeLaunch(launch),
          clock: times?.[at] === undefined ? "host" : "device",
        };
        record("launch", origins.get(launch)?.item.policy.kernel ?? "", start, duration, args);
        start += duration;
      }
      return times;
    },
    close: () => inner.close().finally(save),
  });
  return [
    {
      wrap,
      stalled: (startMs) => record("stall", "wait", startMs * 1000, nowMicroseconds() - startMs * 1000),
    },
  ];
}
