// Runs instructions as they were written, for one lane after another. It serves whatever has no vector form, and costs one
// copy of the code whatever the lanes. Vectors pass in and out through small workgroup arrays.

import type { Emitter } from "../builder/emitter.js";
import { Expr } from "../builder/expression.js";
import { ArrayRef } from "../builder/places.js";
import { dataFlow } from "../ir/data-flow.js";
import type { Block, Value, Variable } from "../ir/kernel.js";
import type { ScalarType } from "../ir/types.js";
import { walk } from "../ir/walk.js";
import type { LaneValues, Mask } from "./lanes.js";
import type { LiveRange } from "./shapes.js";

/** The memory of one vector. A bool is kept as a u32. */
class Slot {
  readonly #array: ArrayRef;
  readonly #scalar: ScalarType;

  constructor(array: ArrayRef, scalar: ScalarType) {
    this.#array = array;
    this.#scalar = scalar;
  }

  load(lane: Expr<"u32"> | 0, lanes: Expr["lanes"] = 1): Expr {
    const loaded = this.#array.load(lane, { lanes });
    return this.#scalar === "bool" ? loaded.ne(0) : loaded;
  }

  store(lane: Expr<"u32"> | 0, value: Expr): void {
    this.#array.store(lane, this.#scalar === "bool" ? value.cast("u32") : value);
  }
}

/** A kernel's slots. Loops over lanes never nest, so each uses the same arrays. */
export class Slots {
  readonly #emitter: Emitter;
  readonly #lanes: number;
  readonly #arrays = new Map<string, ArrayRef>();

  constructor(emitter: Emitter, lanes: number) {
    this.#emitter = emitter;
    this.#lanes = lanes;
  }

  get(number: number, scalar: ScalarType): Slot {
    const element = scalar === "bool" ? "u32" : scalar;
    const name = `lanes ${element} ${number}`;
    const array =
      this.#arrays.get(name) ??
      new ArrayRef(this.#emitter, this.#emitter.workgroupArray(name, element, this.#lanes));
    this.#arrays.set(name, array);
    return new Slot(array, scalar);
  }
}

/** The live ranges that start before the block, and whether it sets each. */
function outerRanges(block: Block, { shapes }: LaneValues): Map<LiveRange, boolean> {
  const [ranges, inner] = [new Map<LiveRange, boolean>(), new Set<LiveRange>()];
  walk(block, (instruction) => {
    const range = shapes.ranges.get(instruction);
    if (range?.start === instruction) inner.add(range);
    if (range && !inner.has(range))
      ranges.set(range, ranges.get(range) === true || instruction.kind === "set");
  });
  return ranges;
}

/** Lists the active lanes first, so that there is no branch for each lane to mispredict. */
function forActiveLanes(
  values: LaneValues,
  slots: Slots,
  mask: Mask,
  body: (lane: Expr<"u32">) => void,
): void {
  const { k, lanes } = values;
  if (!mask) {
    k.for(lanes, body);
    return;
  }
  const [flags, list] = [slots.get(0, "u32"), slots.get(1, "u32")];
  flags.store(0, mask.cast("u32"));
  const count = k.variable(k.u32(0));
  k.for(lanes, (lane) => {
    list.store(count.get(), lane);
    count.set(count.get().add(flags.load(lane) as Expr<"u32">));
  });
  k.for(count.get(), (at) => body(list.load(at) as Expr<"u32">));
}

/**
 * Gives the vector of `result`, a value of the block, if there is one. The block must not break out. Under a mask, a
 * variable with an exact stride that it sets must not be read again.
 */
export function runLaneByLane(
  values: LaneValues,
  slots: Slots,
  block: Block,
  mask: Mask,
  result?: Value,
): Expr | undefined {
  const { k, rewriter, shapes, lanes } = values;
  let used = 2;
  const spill = (vector: Expr): Slot => {
    const slot = slots.get(used++, vector.type);
    slot.store(0, vector);
    return slot;
  };

  const variables = new Set<Variable>();
  walk(block, (instruction) => "variable" in instruction && variables.add(instruction.variable));
  const inputs = [...dataFlow(block).needs]
    .filter((item) => !variables.has(item))
    .map((value) => {
      const [held, shape] = [rewriter.expr(value), shapes.of(value)];
      return { value, held, shape, slot: shape.kind === "exact" ? undefined : spill(held) };
    });
  const ranges = [...outerRanges(block, values)].map(([range, isSet]) => ({
    range,
    isSet,
    scalar: rewriter.variable(range.variable),
    slot: spill(values.expand(values.read(range), range.shape)),
  }));
  const output = result && spill(values.constant(result.type.scalar, 0));

  forActiveLanes(values, slots, mask, (lane) => {
    for (const { value, held, shape, slot } of inputs)
      rewriter.define(value, slot ? slot.load(lane) : values.advance(held, shape.stride, lane));
    for (const { scalar, slot } of ranges) k.emitter.set(scalar, slot.load(lane).value);
    rewriter.block(block);
    for (const { scalar, slot, isSet } of ranges)
      if (isSet) slot.store(lane, new Expr(k.emitter, k.emitter.get(scalar)));
    if (result) output?.store(lane, rewriter.expr(result));
  });

  for (const { value, held } of inputs) rewriter.define(value, held);
  for (const { range, slot, isSet } of ranges) {
    if (range.shape.kind === "exact") values.write(range, slot.load(0));
    else if (isSet) values.write(range, slot.load(0, lanes));
  }
  return output?.load(0, lanes);
}
