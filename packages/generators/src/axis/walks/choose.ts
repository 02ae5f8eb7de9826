// Picks the walk for a job, and what it keeps from one pass to the next.

import { elementBytes, type Lanes } from "@samebit/kernel/ir";
import type { Capabilities } from "@samebit/plugin-api";
import { CACHE_LINE_BYTES, type Vectors } from "../../elementwise/span.js";
import { pick } from "../../lists.js";
import type { Target } from "../../plan.js";
import { bindLines } from "../access.js";
import type { Value } from "../graph.js";
import { leadOf, mapViews, operandsOf, type AxisJob, type Operand } from "../job.js";
import { AXIS, INNER, sizesOf, type Dimension } from "../lines.js";
import { LANES } from "../order.js";
import { worthKeeping } from "../reuse.js";
import { numberType } from "../statistics.js";
import { acrossTiled, suitsTiles } from "./across-tiled.js";
import { across } from "./across.js";
import { alongParallel, teamsFor } from "./along-parallel.js";
import { alongSerial } from "./along-serial.js";
import type { Walk } from "./walk.js";

/**
 * Jobs within both limits take one kernel whatever their length, so a line that grows, as attention's do in
 * decoding, compiles nothing new.
 */
const SMALL_JOB = { lines: 64, elements: 2 ** 17 };

export interface Route {
  /** With its dimensions in the order that the walk needs. */
  readonly job: AxisJob;
  /** The dimension that vectors follow. */
  readonly direction: Dimension;
  readonly walk: Walk;
}

export interface Kept {
  readonly values: readonly Value[];
  /** Of the workgroup array that each one takes. */
  readonly length: number;
}

function isSmall({ positions }: AxisJob): boolean {
  const { inner, lines, length } = sizesOf(positions);
  return inner === 1 && lines <= SMALL_JOB.lines && lines * length <= SMALL_JOB.elements;
}

/** Vectors wider than the processor's own give it independent chains to overlap, and whole cache lines. */
function serialVectors(
  job: AxisJob,
  direction: Dimension,
  { capabilities, arithmetic }: Target,
): Vectors | undefined {
  if (!capabilities.serialLanes) return undefined;
  const masked = operandsOf(job).every(
    (operand) =>
      (direction === AXIS && operand.value.perLine) ||
      bindLines(operand, direction, capabilities).isMaskable(job.outputs.includes(operand)),
  );
  const widest = Math.min(capabilities.limits.maxVectorLanes, CACHE_LINE_BYTES / elementBytes.f32) as Lanes;
  return {
    lanes: arithmetic.fusedFma ? widest : 4,
    tail: masked ? "masked" : "scalar",
  };
}

function areAligned(operands: readonly Operand[], direction: Dimension, { capabilities }: Target): boolean {
  return operands.every((operand) => bindLines(operand, direction, capabilities).isAligned(4));
}

function walkAlong(job: AxisJob, target: Target): Walk | undefined {
  const { capabilities, arithmetic } = target;
  const small = isSmall(job);
  if (job.lanesApart || leadOf(job).strides[AXIS] !== 1) return undefined;
  const serial = serialVectors(job, AXIS, target);
  const { length } = sizesOf(job.positions);
  if (serial && !small && length % LANES === 0)
    return alongSerial(job, { ...serial, tail: "none" }, false, capabilities);
  if (!small && length <= LANES) return undefined;
  if (serial) return alongSerial(job, serial, small, capabilities);
  const teams = teamsFor(job, capabilities);
  // Unrolled steps are too much code where every fma is emulated.
  if (!teams || !(small || arithmetic.fusedFma)) return undefined;
  const vectors = operandsOf(job).filter(({ value }) => !value.perLine);
  const form = small ? "loop" : areAligned(vectors, AXIS, target) ? "aligned" : "unrolled";
  return alongParallel(job, teams, form, capabilities);
}

function walkAcross(job: AxisJob, target: Target): Walk {
  const serial = serialVectors(job, INNER, target);
  if (serial)
    return (suitsTiles(job, target.capabilities) ? acrossTiled : across)(job, serial, target.capabilities);
  const lead = leadOf(job);
  const divisible = lead.strides[INNER] === 1 && sizesOf(lead).inner % 4 === 0;
  const vectors = divisible && target.arithmetic.fusedFma && areAligned(operandsOf(job), INNER, target);
  return across(job, { lanes: vectors ? 4 : 1, tail: "none" }, target.capabilities);
}

/** Vectors across lines follow `inner`, so that must be the dimension in which there are lines. */
function withInnerLines(job: AxisJob): AxisJob {
  const swap = (sizes: readonly number[]): number[] => [1, 0, 2].map((from) => pick(sizes, from));
  if (sizesOf(job.positions).inner > 1) return job;
  return mapViews(job, (view) => ({ ...view, shape: swap(view.shape), strides: swap(view.strides) }));
}

export function routeOf(job: AxisJob, target: Target): Route {
  const along = walkAlong(job, target);
  if (along) return { job, direction: AXIS, walk: along };
  const turned = withInnerLines(job);
  return { job: turned, direction: INNER, walk: walkAcross(turned, target) };
}

/** The values that are worth keeping, or else the costliest of them, where workgroup memory has room. */
export function keptBy({ job, walk }: Route, { limits }: Capabilities): Kept | undefined {
  const { keeping } = walk;
  if (keeping === undefined || keeping === "registers") return undefined;
  for (const where of ["workgroup", "buffer"] as const) {
    const values = worthKeeping(job, where);
    if (values.length === 0) return { values, length: 0 };
    const bytesEach = values.reduce((sum, { type }) => sum + elementBytes[numberType(type)], 0);
    const room = (limits.maxWorkgroupBytes - walk.stateBytes) / bytesEach;
    const length = Math.min(keeping.most, Math.floor(room / LANES) * LANES);
    if (length >= keeping.least) return { values, length };
  }
  return undefined;
}
