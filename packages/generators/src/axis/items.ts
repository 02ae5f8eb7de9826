// Shares independent items of work among a launch: one for each invocation, or on a processor, a batch for
// each workgroup of one.

import type { KernelBuilder } from "@samebit/kernel/internal";
import type { Size3 } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { elementsPerWorkgroup } from "../elementwise/span.js";
import type { Word } from "./access.js";

export interface Launch {
  readonly workgroupSize: number;
  readonly grid: Size3;
  readonly scalars: readonly number[];
}

export interface Items extends Launch {
  declare(k: KernelBuilder): (visit: (item: Word) => void) => void;
}

export function largestWorkgroup({ limits }: Capabilities, wanted: number): number {
  return Math.min(wanted, limits.maxWorkgroupInvocations, limits.maxWorkgroupSize[0]);
}

export function shareItems(count: number, elementsEach: number, capabilities: Capabilities): Items {
  const serial = capabilities.serialLanes !== undefined;
  const workgroupSize = serial ? 1 : largestWorkgroup(capabilities, 64);
  const batch = serial
    ? Math.ceil(elementsPerWorkgroup(count * elementsEach, capabilities) / elementsEach)
    : workgroupSize;
  return {
    workgroupSize,
    grid: [Math.ceil(count / batch), 1, 1],
    scalars: [count, batch],
    declare(k) {
      const [end, size] = [k.scalar("items", "u32"), k.scalar("batch", "u32")];
      return (visit) => {
        const start = k.workgroupId.x.mul(size);
        if (serial) k.for({ start, end: start.add(size).min(end) }, visit);
        else k.if(k.globalId.x.lt(end), () => visit(k.globalId.x));
      };
    },
  };
}

/** The divisor is not zero. */
export function divide(dividend: Word, divisor: Word): [quotient: Word, remainder: Word] {
  const quotient = dividend.apply("quotient", [divisor]);
  return [quotient, dividend.sub(quotient.mul(divisor))];
}
