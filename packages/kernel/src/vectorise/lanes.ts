// The values and variables of one vector of trips. The rewriter holds lane 0 of a value with an exact stride, and the
// whole vector of any other.

import type { KernelBuilder } from "../builder/builder.js";
import { Expr } from "../builder/expression.js";
import type { Instruction, Value, Variable } from "../ir/kernel.js";
import type { ElementType, Lanes, ScalarType } from "../ir/types.js";
import type { Rewriter } from "../passes/rewriter.js";
import type { LiveRange, Shape, Shapes } from "./shapes.js";

/** The active lanes, of which there is always one or more. It is left out where all are active. */
export type Mask = Expr<"bool"> | undefined;

export function lanesOf<T extends ScalarType>(vector: Expr<T>): Expr<T>[] {
  return Array.from({ length: vector.lanes }, (_, lane) => vector.lane(lane));
}

export const all = (flags: Expr<"bool">): Expr<"bool"> => lanesOf(flags).reduce((a, b) => a.and(b));
export const any = (flags: Expr<"bool">): Expr<"bool"> => lanesOf(flags).reduce((a, b) => a.or(b));

export class LaneValues {
  readonly k: KernelBuilder;
  readonly rewriter: Rewriter;
  readonly shapes: Shapes;
  readonly lanes: Lanes;
  /** The element types whose accesses may have a count. */
  readonly maskedAccess: readonly ElementType[];
  readonly #counts = new Map<Mask, Expr<"u32">>();
  readonly #vectorVariables = new Map<LiveRange, Variable>();

  constructor(rewriter: Rewriter, shapes: Shapes, lanes: Lanes, maskedAccess: readonly ElementType[]) {
    this.maskedAccess = maskedAccess;
    this.k = rewriter.k;
    this.rewriter = rewriter;
    this.shapes = shapes;
    this.lanes = lanes;
    for (const range of new Set(shapes.ranges.values())) {
      if (range.shape.kind !== "exact")
        this.#vectorVariables.set(range, this.k.emitter.variable({ ...range.variable.type, lanes }));
    }
  }

  constant<T extends ScalarType>(scalar: T, value: number): Expr<T> {
    return new Expr(this.k.emitter, this.k.emitter.constant(value, { scalar, lanes: this.lanes }));
  }

  /** `first + times · stride`, which wraps. */
  advance<T extends ScalarType>(first: Expr<T>, stride: number, times: Expr<"u32">): Expr<T> {
    return stride === 0 ? first : first.add(times.mul(stride >>> 0).bitcast(first.type));
  }

  /** The vector with this lane 0 and stride. */
  sequence<T extends ScalarType>(first: Expr<T>, stride: number): Expr<T> {
    if (stride === 0) return first.splat(this.lanes);
    const steps = Array.from({ length: this.lanes }, (_, lane) => this.k.u32(Math.imul(lane, stride) >>> 0));
    return first.splat(this.lanes).add(this.k.vector(steps).bitcast(first.type));
  }

  /** From the form in which a value of this shape is held. */
  expand<T extends ScalarType>(held: Expr<T>, { kind, stride }: Shape): Expr<T> {
    return kind === "exact" ? this.sequence(held, stride) : held;
  }

  vector<T extends ScalarType = ScalarType>(value: Value): Expr<T> {
    return this.expand(this.rewriter.expr<T>(value), this.shapes.of(value));
  }

  /** In the form in which a value of another shape is held. That is exact only if the value's own is. */
  as(value: Value, { kind }: Shape): Expr {
    return kind === "exact" ? this.rewriter.expr(value) : this.vector(value);
  }

  lane<T extends ScalarType = ScalarType>(value: Value, lane: number): Expr<T> {
    const [held, { kind, stride }] = [this.rewriter.expr<T>(value), this.shapes.of(value)];
    return kind === "exact" ? this.advance(held, stride, this.k.u32(lane)) : held.lane(lane);
  }

  /** Whether every lane is active and an integer has its stride. It is left out where that is certain. */
  followsStride(value: Value, mask: Mask): Expr<"bool"> | undefined {
    const { kind, stride } = this.shapes.of(value);
    if (kind === "exact") return mask && all(mask);
    const matches = this.vector(value).eq(this.sequence(this.lane(value, 0), stride));
    return all(mask ? matches.and(mask) : matches);
  }

  /** The mask of the first `count` lanes. */
  firstLanes(count: Expr<"u32">): Expr<"bool"> {
    const mask = this.sequence(this.k.u32(0), 1).lt(count);
    this.#counts.set(mask, count);
    return mask;
  }

  /** Of a mask that `firstLanes` made. */
  countOf(mask: Mask): Expr<"u32"> | undefined {
    return this.#counts.get(mask);
  }

  read(range: LiveRange): Expr {
    return new Expr(this.k.emitter, this.k.emitter.get(this.#variable(range)));
  }

  write(range: LiveRange, held: Expr): void {
    this.k.emitter.set(this.#variable(range), held.value);
  }

  /** Emits a `set`. */
  assign(instruction: Instruction<"set">, range: LiveRange, mask: Mask): void {
    const held = this.as(instruction.value, range.shape);
    this.write(
      range,
      mask && this.shapes.blends.has(instruction) ? mask.select(held, this.read(range)) : held,
    );
  }

  /** `usual()` where the condition holds or is left out, and otherwise `rare()`. */
  choose(scalar: ScalarType, condition: Expr<"bool"> | undefined, usual: () => Expr, rare: () => Expr): Expr {
    if (!condition) return usual();
    const { emitter } = this.k;
    const result = emitter.variable({ scalar, lanes: this.lanes });
    this.k.if(
      condition,
      () => emitter.set(result, usual().value),
      () => emitter.set(result, rare().value),
    );
    return new Expr(emitter, emitter.get(result));
  }

  /** A uniform variable stays itself, so the code after the loop finds its value. */
  #variable(range: LiveRange): Variable {
    return this.#vectorVariables.get(range) ?? this.rewriter.variable(range.variable);
  }
}
