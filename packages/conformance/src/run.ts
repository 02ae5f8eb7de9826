// Runs every check on one device, and reports each as plain data.

import type { DeviceInfo } from "@samebit/core";
import { describeArithmetic } from "@samebit/lowering";
import type { Plugin } from "@samebit/plugin-api";
import { messageOf, Unsupported, type Check } from "./check.js";
import { lifetimeChecks } from "./contract/lifetime.js";
import { queueChecks } from "./contract/queue.js";
import { registeredChecks } from "./contract/registered.js";
import { goldenChecks } from "./golden/checks.js";
import { cooperationChecks } from "./kernels/cooperation.js";
import { fragmentChecks } from "./kernels/fragments.js";
import { invocationChecks } from "./kernels/invocation.js";
import { maskChecks } from "./kernels/masks.js";
import { operationChecks } from "./kernels/operations.js";
import { storageChecks } from "./kernels/storage.js";
import { Subject, type SubjectOptions } from "./subject.js";

export type Outcome = "passed" | "failed" | "unsupported";

export interface CheckResult {
  /** It starts with `contract/`, `ir/` or `golden/`. */
  readonly name: string;
  readonly outcome: Outcome;
  /** What went wrong, or what the device lacks. */
  readonly detail?: string;
}

export interface ConformanceReport {
  /** Whether no check failed. */
  readonly conforms: boolean;
  /** Absent where no device opened. */
  readonly device?: DeviceInfo;
  /** Shortfalls that the probe found and core makes up for, such as a split `fma`. They fail nothing. */
  readonly notes: readonly string[];
  readonly counts: Readonly<Record<Outcome, number>>;
  readonly results: readonly CheckResult[];
}

export interface ConformanceOptions extends SubjectOptions {
  /** Runs only the checks whose names match. */
  readonly only?: RegExp | undefined;
  /** A check that takes longer fails, and ends the run. Five minutes when left out. */
  readonly timeoutMs?: number | undefined;
  readonly onResult?: ((result: CheckResult) => void) | undefined;
}

const GROUPS: Readonly<Record<string, readonly ((subject: Subject) => Check[])[]>> = {
  contract: [queueChecks, lifetimeChecks, registeredChecks],
  ir: [operationChecks, invocationChecks, storageChecks, maskChecks, cooperationChecks, fragmentChecks],
  golden: [goldenChecks],
};

class Overdue extends Error {}

async function within<T>(timeoutMs: number, work: () => Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const overdue = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Overdue(`it did not settle in ${timeoutMs} ms`)), timeoutMs);
  });
  try {
    return await Promise.race([work(), overdue]);
  } finally {
    clearTimeout(timer);
  }
}

function checksOf(subject: Subject): Check[] {
  return Object.entries(GROUPS).flatMap(([group, lists]) =>
    lists
      .flatMap((list) => list(subject))
      .map((check) => ({
        name: `${group}/${check.name}`,
        async run() {
          try {
            await check.run();
          } finally {
            await subject.zones.verify();
          }
        },
      })),
  );
}

function notesOn({ arithmetic }: Subject): string[] {
  const { emulatedFma, flushedSubnormals } = describeArithmetic(arithmetic);
  const inexact = arithmetic.inexactOperations?.join(", ");
  return [
    emulatedFma,
    flushedSubnormals,
    inexact && `The device's own ${inexact} gave wrong results, so core builds them from other operations.`,
    arithmetic.rearranges && "Its compiler may rearrange float arithmetic, so core pins each rounding.",
  ].filter((note) => typeof note === "string");
}

/** It does not reject for a fault of the plugin: one that cannot be opened fails the check `contract/opens`. */
export async function runConformance(
  plugin: Plugin,
  options: ConformanceOptions = {},
): Promise<ConformanceReport> {
  const { only, timeoutMs = 300_000, onResult } = options;
  const results: CheckResult[] = [];

  /** Gives whether the device still answers. */
  async function attempt(check: Check): Promise<boolean> {
    let result: CheckResult = { name: check.name, outcome: "passed" };
    let answers = true;
    try {
      await within(timeoutMs, async () => check.run());
    } catch (error) {
      result = {
        ...result,
        outcome: error instanceof Unsupported ? "unsupported" : "failed",
        detail: messageOf(error),
      };
      answers = !(error instanceof Overdue);
    }
    results.push(result);
    onResult?.(result);
    return answers;
  }

  let opened = undefined as Subject | undefined;
  await attempt({
    name: "contract/opens",
    async run() {
      opened = await Subject.open(plugin, options);
      await opened.zones.verify();
    },
  });
  const subject = opened;
  if (subject) {
    const chosen = checksOf(subject).filter(({ name }) => !only || name.search(only) >= 0);
    if (chosen.length === 0) {
      await subject.close();
      throw new RangeError(`No check's name matches ${String(only)}`);
    }
    for (const check of chosen) if (!(await attempt(check))) break;
    await attempt({ name: "contract/closes", run: () => subject.close() });
  }

  const count = (wanted: Outcome): number => results.filter(({ outcome }) => outcome === wanted).length;
  const counts = { passed: count("passed"), failed: count("failed"), unsupported: count("unsupported") };
  const notes = subject ? notesOn(subject) : [];
  return {
    conforms: counts.failed === 0,
    ...(subject && { device: subject.runtime.device }),
    notes,
    counts,
    results,
  };
}
