// How a workgroup shares the work on one matrix. On a processor it is one invocation with wide vectors, and on a
// GPU many with one element each. Every element is computed by the same steps either way.

import type { ArrayRef, Expr, KernelBuilder, Tensor } from "@samebit/core";
import type { LinalgDType } from "../arguments.js";

export type U32 = Expr<"u32">;
export type Real = Expr<LinalgDType>;
type Lanes = Expr["lanes"];

export interface Team {
  readonly dtype: LinalgDType;
  readonly size: number;
  readonly lanes: Lanes;
}

/** Every Vulkan and WebGPU device has workgroups so large. */
const GPU_SIZE = 128;

/** A run of a panel's rows stays in a processor's first cache. It is also a unit of the order of QR's sums. */
export const RUN_ROWS = 128;

export function teamOf(
  { runtime, dtype }: Pick<Tensor<LinalgDType>, "runtime" | "dtype">,
  mostInvocations = GPU_SIZE,
): Team {
  const { serialLanes, limits } = runtime.device.capabilities;
  if (serialLanes === undefined)
    return {
      dtype,
      size: Math.min(mostInvocations, limits.maxWorkgroupInvocations, limits.maxWorkgroupSize[0]),
      lanes: 1,
    };
  const twoRegisters = dtype === "f64" ? serialLanes : 2 * serialLanes;
  return { dtype, size: 1, lanes: Math.min(twoRegisters, limits.maxVectorLanes, 16) as Lanes };
}

export const ceilDiv = (dividend: U32, divisor: number): U32 => dividend.add(divisor - 1).div(divisor);

/** Deals a range out among the invocations. From one start, each always gets the same places. */
export function share(
  k: KernelBuilder,
  { size }: Team,
  start: U32 | 0,
  end: U32,
  visit: (at: U32) => void,
): void {
  k.for({ start: k.localId.x.add(start), end, step: size }, visit);
}

/** The neighbouring columns that an invocation holds together. */
export interface Columns {
  /** The first. */
  readonly column: U32;
  /** The number of each lane's. */
  readonly columns: U32;
  /** They take the index of the row's column 0. */
  load(array: Pick<ArrayRef<LinalgDType>, "load">, row: U32 | 0): Real;
  store(array: ArrayRef<LinalgDType>, row: U32 | 0, value: Real): void;
}

/** `at` counts whole vectors from the start of a row. */
export function columnsAt(k: KernelBuilder, { lanes }: Team, at: U32, width: U32): Columns {
  const column = at.mul(lanes);
  const count = lanes > 1 ? width.sub(column) : undefined;
  return {
    column,
    columns: k.vector(Array.from({ length: lanes }, (_, lane) => k.u32(lane))).add(column),
    load: (array, row) => array.load(column.add(row), { lanes, count }),
    store: (array, row, value) => array.store(column.add(row), value, { count }),
  };
}

/** Such columns, over one run of rows. */
export interface Strip extends Columns {
  readonly run: U32;
  readonly start: U32;
  readonly end: U32;
}

export interface Region {
  /** Runs are counted from here. */
  readonly origin: U32;
  readonly start: U32;
  readonly end: U32;
  readonly width: U32;
}

/** Deals a panel's rows out in strips. Neighbouring invocations get neighbouring columns. */
export function eachStrip(k: KernelBuilder, team: Team, region: Region, visit: (strip: Strip) => void): void {
  const { origin, width } = region;
  const across = ceilDiv(width, team.lanes);
  function visitStrip(run: U32, at: U32): void {
    const top = origin.add(run.mul(RUN_ROWS));
    const [start, end] = [top.max(region.start), top.add(RUN_ROWS).min(region.end)];
    visit({ ...columnsAt(k, team, at, width), run, start, end });
  }
  const runs = ceilDiv(region.end.sub(origin), RUN_ROWS);
  if (team.size === 1) k.for(runs, (run) => k.for(across, (at) => visitStrip(run, at)));
  else share(k, team, 0, runs.mul(across), (item) => visitStrip(item.div(across), item.rem(across)));
}
