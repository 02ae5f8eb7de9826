// Differential fuzzing: random kernels on a device, against the checking interpreter.

import { printKernel } from "@samebit/kernel";
import { widenBf16, widenF16, type ElementType } from "@samebit/kernel/ir";
import { DeviceError } from "@samebit/plugin-api";
import { messageOf } from "../check.js";
import type { Subject } from "../subject.js";
import { show } from "../values.js";
import { INPUT_LENGTH } from "./memory.js";
import { randomModule, type RandomModule } from "./module.js";

export interface Finding {
  readonly seed: number;
  readonly problem: string;
  /** The IR of the body that differed, where it differs when it runs alone too. */
  readonly alone?: string | undefined;
}

export interface FuzzReport {
  /** Bodies in the modules whose every output matched. */
  kernels: number;
  /** The compiled kernels that held them. */
  modules: number;
  readonly findings: Finding[];
}

export interface FuzzOptions {
  /** Of the first module. Each later one has the next. */
  readonly seed: number;
  readonly kernels: number;
  readonly onProgress?: (report: FuzzReport) => void;
}

/** A device that fails everything should not run for ever. */
const MAX_FINDINGS = 20;

/** Narrow floats are compared as numbers, so that every NaN is the same. */
const meanings: Partial<Record<ElementType, (bits: number) => number>> = { f16: widenF16, bf16: widenBf16 };

async function compare(
  subject: Subject,
  reference: Subject,
  module: RandomModule,
): Promise<{ body: number | undefined; problem: string } | undefined> {
  const [expected, actual] = [
    module.arrays.map((array) => array.slice()),
    module.arrays.map((array) => array.slice()),
  ];
  await reference.run(module.kernel, { ...module, arrays: expected });
  await subject.run(module.kernel, { ...module, arrays: actual });
  await subject.zones.verify();
  for (const [binding, { array, owners }] of module.buffers.entries()) {
    const meaning = meanings[array.element] ?? Number;
    for (const [at, bits] of expected[binding]?.entries() ?? []) {
      const [wanted, found] = [meaning(bits), meaning(actual[binding]?.[at] ?? 0)];
      if (Object.is(wanted, found)) continue;
      const problem = `element ${at} of the ${array.element} buffer is ${show(found)}, not ${show(wanted)}`;
      return { body: owners[at - INPUT_LENGTH], problem };
    }
  }
  return undefined;
}

export async function fuzz(subject: Subject, reference: Subject, options: FuzzOptions): Promise<FuzzReport> {
  const report: FuzzReport = { kernels: 0, modules: 0, findings: [] };
  for (
    let { seed } = options;
    report.kernels < options.kernels && report.findings.length < MAX_FINDINGS;
    seed++
  ) {
    const module = randomModule(seed, subject.capabilities);
    try {
      const difference = await compare(subject, reference, module);
      if (difference) {
        const small = randomModule(seed, subject.capabilities, difference.body ?? 0);
        const again = await compare(subject, reference, small);
        const alone = again && `${again.problem}\n${printKernel(small.kernel)}`;
        report.findings.push({
          seed,
          problem: `body ${String(difference.body)}: ${difference.problem}`,
          alone,
        });
      } else {
        report.kernels += module.bodies.length;
        report.modules++;
      }
    } catch (error) {
      report.findings.push({ seed, problem: messageOf(error) });
      if (error instanceof DeviceError && ["timeout", "device-lost"].includes(error.code)) break;
    }
    options.onProgress?.(report);
  }
  return report;
}
