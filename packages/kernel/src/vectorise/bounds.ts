// Tests many conditions of the form `index < bound` at once and ahead of time: for every lane, and every trip of the loops
// to come. Where the test passes, the guards of a user's kernel cost nothing more.

import type { Expr } from "../builder/expression.js";
import type { Block, Instruction, Value } from "../ir/kernel.js";
import { polynomials, termsKey, type Polynomial, type Term } from "../ir/polynomials.js";
import { breaksOut, inputsOf, walk } from "../ir/walk.js";
import { isTotal } from "./arithmetic.js";
import type { LaneValues } from "./lanes.js";
import { isUniform } from "./shapes.js";

type Loop = Instruction<"for">;
type U32 = Expr<"u32">;

/** A condition that can be tested now. Its index is `terms + offset`. */
export interface Check {
  readonly condition: Value;
  readonly terms: readonly Term[];
  readonly offset: number;
  readonly bound: Value;
  /** The loops that it is in, and that have not begun, by their indices. */
  readonly loops: ReadonlyMap<Value, Loop>;
}

/** How far a value is computed ahead of its place. */
const MAX_EARLY_DEPTH = 6;

/** `a − b`, or 0 where that is less. */
function minus(a: U32, b: U32 | number): U32 {
  return a.emitter.constantOf(a.like(b).value) === 0 ? a : a.max(b).sub(b);
}

export class Bounds {
  readonly #values: LaneValues;
  readonly #definitions: ReadonlyMap<Value, Instruction>;
  readonly #polynomialOf: (value: Value) => Polynomial;
  /** The values of the loop that have not been emitted. */
  readonly #pending = new Set<Value>();
  /** The conditions that hold in every active lane, in the code being emitted. */
  readonly #assumed = new Set<Value>();

  constructor(values: LaneValues, body: Block, definitions: ReadonlyMap<Value, Instruction>) {
    this.#values = values;
    this.#definitions = definitions;
    this.#polynomialOf = polynomials((value) => definitions.get(value));
    this.markPending(body);
  }

  markPending(block: Block): void {
    walk(block, (instruction) => {
      if ("result" in instruction) this.#pending.add(instruction.result);
      if (instruction.kind === "for") this.#pending.add(instruction.index);
    });
  }

  readonly constantOf = (value: Value): number | undefined => {
    const definition = this.#definitions.get(value);
    return definition?.kind === "constant" ? definition.value : undefined;
  };

  markEmitted(value: Value): void {
    this.#pending.delete(value);
  }

  isAssumed(condition: Value): boolean {
    return this.#assumed.has(condition);
  }

  assuming(checks: readonly Check[], emit: () => void): void {
    const added = checks.map(({ condition }) => condition).filter((one) => !this.#assumed.has(one));
    for (const condition of added) this.#assumed.add(condition);
    emit();
    for (const condition of added) this.#assumed.delete(condition);
  }

  /** The choice that a `select` on an assumed condition makes. Any other value is itself. */
  resolve(value: Value): Value {
    const [condition, chosen] = this.#operands(value, "select");
    return condition && chosen && this.#assumed.has(condition) ? chosen : value;
  }

  /** The conditions that must all hold for this one to. */
  conjuncts(condition: Value, depth = 0): Value[] {
    const operands = depth < MAX_EARLY_DEPTH ? this.#operands(condition, "and") : [];
    return operands.length > 0 ? operands.flatMap((one) => this.conjuncts(one, depth + 1)) : [condition];
  }

  check(condition: Value, loops: ReadonlyMap<Value, Loop> = new Map()): Check | undefined {
    const [index, bound] = this.#operands(condition, "lt");
    if (index?.type.scalar !== "u32" || !bound || !this.#isReadyAndUniform(bound)) return undefined;
    const { terms, constant: offset } = this.#polynomialOf(index);
    const isLinear = ({ factors }: Term): boolean => {
      const moving = factors.filter((factor) => !this.#isReadyAndUniform(factor));
      return (
        moving.length <= 1 &&
        moving.every((one) => loops.has(one) || (factors.length === 1 && this.#isReady(one)))
      );
    };
    return terms.every(isLinear) ? { condition, terms, offset, bound, loops } : undefined;
  }

  /**
   * The guards that the block is sure to meet, and that can be tested now. An access under a branch, or in a loop with a
   * break, is left out: it may well be out of range where it does not run.
   */
  guardsIn(block: Block, loops: ReadonlyMap<Value, Loop> = new Map()): Check[] {
    return block.flatMap((instruction) => {
      if (instruction.kind === "for") {
        const isKnown = inputsOf(instruction).every((value) => this.#isReadyAndUniform(value));
        if (!isKnown || breaksOut(instruction.body)) return [];
        return this.guardsIn(instruction.body, new Map([...loops, [instruction.index, instruction]]));
      }
      const condition = this.#guardOf(instruction);
      return (condition && !this.#assumed.has(condition) && this.check(condition, loops)) || [];
    });
  }

  /**
   * Emits a test that passes only if all the conditions hold in the lanes up to `lastLane`. Indices that differ by
   * constants share one comparison.
   */
  test(checks: readonly Check[], lastLane = this.#values.k.u32(this.#values.lanes - 1)): Expr<"bool"> {
    const groups = new Map<string, Check[]>();
    for (const check of checks) {
      const key = termsKey(check.terms);
      const group = groups.get(key) ?? [];
      group.push(check);
      groups.set(key, group);
    }
    const { k } = this.#values;
    return [...groups.values()].reduce(
      (passes, group) => passes.and(this.#testGroup(group, lastLane)),
      k.constant("bool", true),
    );
  }

  /** Every index is the least one plus a distance, and room for the distance is taken from the bound, so nothing wraps. */
  #testGroup(group: readonly Check[], lastLane: U32): Expr<"bool"> {
    const { k } = this.#values;
    const leastOffset = group.reduce((least, { offset }) => Math.min(least, offset), Infinity);
    const reaches = new Map<Value, number>();
    for (const { bound, offset } of group)
      reaches.set(bound, Math.max(reaches.get(bound) ?? 0, offset - leastOffset));
    let limit = [...reaches]
      .map(([bound, reach]) => minus(this.#early(bound), reach))
      .reduce((a, b) => a.min(b));
    let least = k.u32(leastOffset >>> 0);
    // The newest values are added last, so that a backend can hoist the sum of the others.
    const lastId = ({ factors }: Term): number => factors.at(-1)?.id ?? 0;
    for (const term of group[0]?.terms.toSorted((a, b) => lastId(a) - lastId(b)) ?? []) {
      const { first, count, distance } = this.#progression(term, group[0]?.loops, lastLane);
      const span = count.mul(distance);
      const mayWrap = (k.emitter.constantOf(distance.value) ?? Infinity) > 1;
      limit = minus(limit, span);
      if (mayWrap) limit = count.apply<"u32">("mulHigh", [distance]).eq(0).select(limit, 0);
      least = least.add(term.coefficient < 0 ? first.sub(span) : first);
    }
    return least.lt(limit);
  }

  /** A term starts at `first`, and moves by `distance`, in the direction of its sign, at most `count` times. */
  #progression(
    { coefficient, factors }: Term,
    loops: Check["loops"] | undefined,
    lastLane: U32,
  ): Record<"first" | "count" | "distance", U32> {
    const { k, shapes } = this.#values;
    const loop = factors.map((factor) => loops?.get(factor)).find(Boolean);
    const fixed = factors
      .filter((factor) => factor !== loop?.index)
      .reduce((product, factor) => product.mul(this.#early(factor)), k.u32(1));
    const scaled = fixed.mul(coefficient >>> 0);
    if (loop) {
      const [start, end, step] = [this.#early(loop.start), this.#early(loop.end), this.#early(loop.step)];
      const count = minus(minus(end, start), 1).div(step);
      return { first: scaled.mul(start), count, distance: fixed.mul(Math.abs(coefficient)).mul(step) };
    }
    const stride = factors.reduce((sum, factor) => sum + shapes.of(factor).stride, 0);
    const distance = k.u32(Math.imul(stride, Math.abs(coefficient)) >>> 0);
    return { first: scaled, count: stride === 0 ? k.u32(0) : lastLane, distance };
  }

  #operands(value: Value, operation: Instruction<"operation">["operation"]): readonly Value[] {
    const definition = this.#definitions.get(value);
    return definition?.kind === "operation" && definition.operation === operation ? definition.operands : [];
  }

  /** The condition of what looks like the work of `guardAccesses`. A wrong guess costs only speed. */
  #guardOf(instruction: Instruction): Value | undefined {
    const isBranch = instruction.kind === "if" && instruction.otherwise.length === 0;
    const access = isBranch ? instruction.then.find((one) => "array" in one) : instruction;
    if (!access || !("array" in access)) return undefined;
    const condition = isBranch ? instruction.condition : this.#operands(access.index, "select")[0];
    const [index, bound] = condition ? this.#operands(condition, "lt") : [];
    if (!index || !bound) return undefined;
    const { array } = access;
    const isLength =
      array.space === "workgroup"
        ? this.constantOf(bound) === array.length
        : this.#definitions.get(bound)?.kind === "scalar";
    const isOwnIndex = !isBranch || [access.index, ...this.#operands(access.index, "add")].includes(index);
    return isLength && isOwnIndex ? condition : undefined;
  }

  /** Whether lane 0 stands for the value, and is at hand or can be computed now. */
  #isReady(value: Value, depth = 0): boolean {
    if (this.#values.shapes.of(value).kind !== "exact") return false;
    if (!this.#pending.has(value)) return true;
    const definition = this.#definitions.get(value);
    if (definition?.kind !== "operation" || depth >= MAX_EARLY_DEPTH) return false;
    return (
      isTotal(definition, this.constantOf) &&
      definition.operands.every((one) => this.#isReady(one, depth + 1))
    );
  }

  #isReadyAndUniform(value: Value): boolean {
    return isUniform(this.#values.shapes.of(value)) && this.#isReady(value);
  }

  #emitEarly(value: Value): void {
    const definition = this.#pending.has(value) && this.#definitions.get(value);
    if (!definition) return;
    for (const input of inputsOf(definition)) this.#emitEarly(input);
    this.#values.rewriter.block([definition]);
  }

  #early(value: Value): U32 {
    this.#emitEarly(value);
    return this.#values.rewriter.expr(value).bitcast("u32");
  }
}
