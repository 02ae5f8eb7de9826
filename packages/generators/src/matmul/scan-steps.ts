// The launches that scan an operand for its least exponents.

import type { Capabilities } from "@samebit/plugin-api";
import type { Step } from "../plan.js";
import { allowFlushing, scalarAccess } from "./access.js";
import { computeUnitsOf, isGpu, lineOfInvocations } from "./cost.js";
import { buildScan } from "./kernels/scan.js";
import { moveParameters, programOf } from "./launches.js";
import type { Move } from "./pass.js";
import { COLUMNS, extents, INNER, mainArray, runsAlongK } from "./problem.js";

/** The invocations that keep one compute unit busy. */
const UNIT_INVOCATIONS = { gpu: 2048, other: 16 };
/** Fewer elements for each invocation would cost more in atomics than they gain. */
const LEAST_SHARE = 32;
/** So many neighbours on a GPU read whole cache lines together. */
const COALESCED = 32;

function sharersOf(move: Move, capabilities: Capabilities): number {
  const { batches, n, k } = extents(move);
  const gpu = isGpu(capabilities);
  const filling = (computeUnitsOf(capabilities) * UNIT_INVOCATIONS[gpu ? "gpu" : "other"]) / (batches * n);
  const wanted = Math.max(filling, gpu && runsAlongK(mainArray(move.from), COLUMNS) ? COALESCED : 1);
  return Math.max(1, Math.floor(Math.min(wanted, k / LEAST_SHARE)));
}

/** `to` gets a word for each line. With `carries`, it holds those of earlier passes along K. */
export function scanSteps(move: Move, carries: boolean, capabilities: Capabilities): Step[] {
  const { batches, n } = extents(move);
  const invocations = lineOfInvocations(capabilities);
  const spec = {
    batchRank: move.sizes.length - 3,
    source: allowFlushing(scalarAccess(move.from, COLUMNS)),
    invocations,
  };

  function step(sizes: readonly number[], sharers: number, merges: boolean): Step {
    const { scalars, ...parameters } = moveParameters({ ...move, sizes }, capabilities);
    return {
      program: programOf("scan", spec, buildScan),
      ...parameters,
      scalars: [sharers, Number(runsAlongK(mainArray(move.from), COLUMNS)), Number(merges), ...scalars],
      grid: [Math.ceil((n * sharers) / invocations), 1, batches],
    };
  }

  const sharers = sharersOf(move, capabilities);
  const needsStart = sharers > 1 && !carries;
  const start = needsStart ? [step(move.sizes.with(INNER, 1), 1, false)] : [];
  return [...start, step(move.sizes, sharers, carries || needsStart)];
}
