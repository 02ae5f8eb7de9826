// Loads and stores of a vector of trips. No inactive lane's element is touched.

import { Expr } from "../builder/expression.js";
import type { Instruction } from "../ir/kernel.js";
import type { Lanes } from "../ir/types.js";
import { runLaneByLane, type Slots } from "./lane-loop.js";
import { all, lanesOf, type LaneValues, type Mask } from "./lanes.js";
import { isUniform } from "./shapes.js";

/** Of an access that gives a result, with no vector form. */
export function eachLane(
  values: LaneValues,
  slots: Slots,
  access: Instruction<"load" | "atomic">,
  mask: Mask,
): Expr {
  const vector = runLaneByLane(values, slots, [access], mask, access.result);
  return vector ?? values.k.emitter.fail("a loop over lanes gave no result");
}

export function loadLanes(values: LaneValues, slots: Slots, access: Instruction<"load">, mask: Mask): Expr {
  const { k, lanes } = values;
  const { index, result } = access;
  const array = values.rewriter.array(access.array);
  const load = (at: Expr, width: Lanes = 1): Expr =>
    new Expr(k.emitter, k.emitter.load(array, at.value, width));

  function gather(): Expr {
    if (!mask) return k.vector(Array.from({ length: lanes }, (_, lane) => load(values.lane(index, lane))));
    if (array.space !== "buffer" || array.writable) return eachLane(values, slots, access, mask);
    // An active lane reads this buffer, so it has an element 0, and nothing writes that.
    return k.vector(lanesOf(mask.select(values.vector(index), 0)).map((at) => load(at)));
  }

  const { kind, stride } = values.shapes.of(index);
  const count = kind === "exact" ? values.countOf(mask) : undefined;
  if (count && stride !== 0) {
    const first = values.lane(index, 0);
    if (stride === 1 && values.maskedAccess.includes(array.element))
      return new Expr(k.emitter, k.emitter.load(array, first.value, lanes, false, count.value));
    // The inactive lanes repeat the last active one.
    const loadLane = (lane: number): Expr =>
      load(values.advance(first, stride, lane ? count.sub(1).min(lane) : k.u32(0)));
    return k.vector(Array.from({ length: lanes }, (_, lane) => loadLane(lane)));
  }
  if (kind === "varying" || (stride !== 0 && stride !== 1)) return gather();
  return values.choose(
    result.type.scalar,
    isUniform({ kind, stride }) ? undefined : values.followsStride(index, mask),
    () => (stride === 0 ? load(values.lane(index, 0)).splat(lanes) : load(values.lane(index, 0), lanes)),
    () => (mask ? gather() : eachLane(values, slots, access, mask)),
  );
}

export function storeLanes(values: LaneValues, slots: Slots, access: Instruction<"store">, mask: Mask): void {
  const { k, shapes, lanes } = values;
  const { index, value } = access;
  const array = values.rewriter.array(access.array);
  const { kind, stride } = shapes.of(index);
  const isConsecutive = kind !== "varying" && stride === 1;

  const count = kind === "exact" && isConsecutive ? values.countOf(mask) : undefined;
  if (count && values.maskedAccess.includes(array.element)) {
    k.emitter.store(array, values.lane(index, 0).value, values.vector(value).value, false, count.value);
    return;
  }

  function storeAll(): void {
    if (isConsecutive) k.emitter.store(array, values.lane(index, 0).value, values.vector(value).value);
    else {
      for (let lane = 0; lane < lanes; lane++)
        k.emitter.store(array, values.lane(index, lane).value, values.lane(value, lane).value);
    }
  }

  const condition = isConsecutive ? values.followsStride(index, mask) : mask && all(mask);
  if (condition) k.if(condition, storeAll, () => runLaneByLane(values, slots, [access], mask));
  else storeAll();
}
