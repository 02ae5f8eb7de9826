// The body of a parallel loop, for a vector of trips. Where the lanes mostly agree, as at the edge of an array, the vector
// code has no mask, and a vector that disagrees runs lane by lane. Where data decides, branches and loops become masks.

import type { Expr } from "../builder/expression.js";
import type { VariableRef } from "../builder/places.js";
import type { Block, Instruction, Value } from "../ir/kernel.js";
import { breaksOut, inputsOf, someInstruction, walk } from "../ir/walk.js";
import { eachLane, loadLanes, storeLanes } from "./accesses.js";
import { isTotal, operateOnLanes } from "./arithmetic.js";
import { Bounds, type Check } from "./bounds.js";
import { MAX_SHORT } from "./cost.js";
import { runLaneByLane, type Slots } from "./lane-loop.js";
import { all, any, lanesOf, type LaneValues, type Mask } from "./lanes.js";
import { isUniform } from "./shapes.js";

export interface LoopBody {
  readonly body: Block;
  /** Of the whole kernel. */
  readonly definitions: ReadonlyMap<Value, Instruction>;
  /** Whether the grid has a second axis. */
  readonly hasRows: boolean;
  /** The branches and loops that are to have no vector form. */
  readonly laneByLane: ReadonlySet<Instruction>;
}

interface Context {
  readonly mask: Mask;
  /** The lanes that are still in the innermost loop, if they can leave it one by one. */
  readonly looping?: VariableRef<"bool"> | undefined;
}

/** The copies of a body's code may add up to this many times its size. Past that, masks serve. */
const MAX_COPIES = 3;
/** An arm of up to this many instructions costs less than testing whether any lane takes it. */
const MAX_UNTESTED = 12;

function sizeOf(block: Block): number {
  let size = 0;
  walk(block, () => size++);
  return size;
}

export class VectorBody {
  readonly #values: LaneValues;
  readonly #slots: Slots;
  readonly #bounds: Bounds;
  readonly #source: LoopBody;
  /** In instructions. */
  #roomForCopies: number;

  constructor(values: LaneValues, slots: Slots, source: LoopBody) {
    const { body, definitions } = source;
    this.#values = values;
    this.#slots = slots;
    this.#source = source;
    this.#bounds = new Bounds(values, body, definitions);
    this.#roomForCopies = MAX_COPIES * sizeOf(body);
  }

  emit(): void {
    this.#block(this.#source.body, { mask: undefined });
  }

  /** In the body of a loop with `looping`, `isLoopBody` says that the block is the whole of it. */
  #block(block: Block, outer: Context, isLoopBody = false): void {
    const { k } = this.#values;
    let context = outer;
    for (const [at, instruction] of block.entries()) {
      if (!context.mask && this.#testGuardsAhead(block, at)) return;
      this.#instruction(instruction, context);
      const { mask, looping } = context;
      if (!mask || !looping || !breaksOut([instruction])) continue;
      const remaining = isLoopBody ? looping.get() : mask.and(looping.get());
      context = { mask: remaining, looping };
      if (isLoopBody) k.if(any(remaining).not(), () => k.break());
      else {
        const rest = block.slice(at + 1);
        if (rest.length > 0) this.#masked(rest, context);
        return;
      }
    }
  }

  /** For a mask that may be empty. */
  #masked(block: Block, context: Context): void {
    const emit = (): void => this.#block(block, context);
    if (!context.mask || this.#isHarmless(block)) emit();
    else this.#values.k.if(any(context.mask), emit);
  }

  /** Whether the block is short, and may run with no lane active. */
  #isHarmless(block: Block): boolean {
    const needsLane = (one: Instruction): boolean =>
      one.kind === "operation"
        ? !isTotal(one, this.#bounds.constantOf)
        : one.kind === "for" || "array" in one;
    return sizeOf(block) <= MAX_UNTESTED && !someInstruction(block, needsLane);
  }

  /** Takes the room for a copy of the block, if it can have one. */
  #reserveCopy(block: Block): boolean {
    const size = sizeOf(block);
    if (size > this.#roomForCopies || breaksOut(block)) return false;
    this.#roomForCopies -= size;
    return true;
  }

  /** At a guard that is worth it, emits the rest of the block twice: without its guards, and lane by lane. */
  #testGuardsAhead(block: Block, at: number): boolean {
    const [{ k, shapes }, bounds] = [this.#values, this.#bounds];
    if (block.length - at > this.#roomForCopies) return false;
    const isWorthIt = bounds
      .guardsIn(block.slice(at, at + 1))
      .some(({ condition, loops }) => loops.size > 0 || !isUniform(shapes.of(condition)));
    if (!isWorthIt) return false;
    const rest = block.slice(at);
    if (!this.#reserveCopy(rest)) return false;
    const checks = bounds.guardsIn(rest);
    k.if(
      bounds.test(checks),
      () => bounds.assuming(checks, () => this.#block(rest, { mask: undefined })),
      () => runLaneByLane(this.#values, this.#slots, rest, undefined),
    );
    return true;
  }

  #instruction(instruction: Instruction, context: Context): void {
    const values = this.#values;
    const { rewriter, shapes } = values;
    const { mask, looping } = context;
    const range = shapes.ranges.get(instruction);
    if ("result" in instruction) {
      const held = range ? values.read(range) : this.#result(instruction, mask);
      if (held) rewriter.define(instruction.result, held);
      else rewriter.block([instruction]);
      this.#bounds.markEmitted(instruction.result);
    } else if (this.#source.laneByLane.has(instruction)) this.#withNoVectorForm(instruction, mask);
    else if (instruction.kind === "if") this.#branch(instruction, context);
    else if (instruction.kind === "for") this.#loop(instruction, mask);
    else if (instruction.kind === "set" && range) values.assign(instruction, range, mask);
    else if (instruction.kind === "break" && mask && looping) looping.set(looping.get().and(mask.not()));
    else if (instruction.kind === "store" && !inputsOf(instruction).every((one) => isUniform(shapes.of(one))))
      storeLanes(values, this.#slots, instruction, mask);
    else rewriter.block([instruction]);
  }

  #withNoVectorForm(instruction: Instruction, mask: Mask): void {
    const values = this.#values;
    const run = (active: Mask): void => void runLaneByLane(values, this.#slots, [instruction], active);
    if (instruction.kind !== "if" || instruction.otherwise.length > 0) run(mask);
    else {
      const taken = values.vector<"bool">(instruction.condition).and(mask ?? true);
      values.k.if(any(taken), () => run(taken));
    }
  }

  /** Gives nothing where the instruction as it stands, on lane 0, gives the result. */
  #result(instruction: Extract<Instruction, { result: Value }>, mask: Mask): Expr | undefined {
    const [values, bounds] = [this.#values, this.#bounds];
    const shape = values.shapes.of(instruction.result);
    const chosen = bounds.resolve(instruction.result);
    if (chosen !== instruction.result) return values.as(chosen, shape);
    if (shape.kind === "exact") return undefined;
    if (instruction.kind === "operation") return operateOnLanes(values, instruction, mask);
    if (instruction.kind === "atomic") return eachLane(values, this.#slots, instruction, mask);
    if (instruction.kind !== "load") return undefined;
    return loadLanes(values, this.#slots, { ...instruction, index: bounds.resolve(instruction.index) }, mask);
  }

  #branch(branch: Instruction<"if">, context: Context): void {
    const { k, rewriter, shapes } = this.#values;
    const { condition, then, otherwise } = branch;
    const { kind } = shapes.of(condition);
    if (this.#bounds.isAssumed(condition) && !breaksOut(then)) this.#block(then, context);
    else if (kind === "exact") {
      k.if(
        rewriter.expr<"bool">(condition),
        () => this.#block(then, context),
        () => this.#block(otherwise, context),
      );
    } else if (
      kind === "likely" &&
      !context.mask &&
      !this.#isHarmless([branch]) &&
      this.#reserveCopy([branch])
    )
      this.#coherentBranch(branch);
    else {
      const taken = this.#values.vector<"bool">(condition);
      const { mask, looping } = context;
      if (then.length > 0) this.#masked(then, { mask: taken.and(mask ?? true), looping });
      if (otherwise.length > 0) this.#masked(otherwise, { mask: taken.not().and(mask ?? true), looping });
    }
  }

  /** One test covers the condition and the guards of the first arm. */
  #coherentBranch(branch: Instruction<"if">): void {
    const [values, bounds] = [this.#values, this.#bounds];
    const { k, rewriter, shapes } = values;
    const { condition, then, otherwise } = branch;
    const guards = bounds.guardsIn(then);
    const checks = [...guards];
    let passes = k.constant("bool", true);
    for (const part of bounds.conjuncts(condition)) {
      const check = bounds.check(part);
      if (check) checks.push(check);
      else
        passes = passes.and(
          isUniform(shapes.of(part)) ? rewriter.expr<"bool">(part) : all(values.vector(part)),
        );
    }
    k.if(
      passes.and(bounds.test(checks)),
      () => bounds.assuming(checks, () => this.#block(then, { mask: undefined })),
      () =>
        k.if(
          any(values.vector(condition)),
          () => this.#splitBranch(branch, guards),
          () => this.#block(otherwise, { mask: undefined }),
        ),
    );
  }

  /**
   * Every row of a matrix may end in a vector that is partly outside it, and running those lane by lane could take longer
   * than the rest. So a long arm has a second vector form, for when the lanes that take it come first.
   */
  #splitBranch(branch: Instruction<"if">, guards: readonly Check[]): void {
    const [values, bounds] = [this.#values, this.#bounds];
    const { condition, then, otherwise } = branch;
    const laneByLane = (): void => void runLaneByLane(values, this.#slots, [branch], undefined);
    const isLong =
      someInstruction(then, ({ kind }) => kind === "for") ||
      (this.#source.hasRows && sizeOf(then) > MAX_SHORT);
    if (!isLong || otherwise.length > 0 || !this.#reserveCopy(then)) {
      laneByLane();
      return;
    }
    bounds.markPending(then);
    const taken = values.vector<"bool">(condition);
    const count = lanesOf(taken.cast("u32")).reduce((a, b) => a.add(b));
    const mask = values.firstLanes(count);
    values.k.if(
      all(taken.eq(mask)).and(bounds.test(guards, count.sub(1))),
      () => bounds.assuming(guards, () => this.#block(then, { mask })),
      laneByLane,
    );
  }

  #loop(loop: Instruction<"for">, mask: Mask): void {
    const values = this.#values;
    const { k, rewriter, shapes } = values;
    const { index, start, end, step, body } = loop;
    const looping = shapes.divergentLoops.has(loop)
      ? k.variable(mask ?? values.constant("bool", 1))
      : undefined;
    const begin = (held: Expr): void => {
      rewriter.define(index, held);
      this.#bounds.markEmitted(index);
    };
    if (!looping || inputsOf(loop).every((value) => isUniform(shapes.of(value)))) {
      const bound = (value: Value): Expr<"u32"> => rewriter.expr(value);
      k.for({ start: bound(start), end: bound(end), step: bound(step) }, (held) => {
        begin(held);
        this.#block(body, { mask: looping?.get() ?? mask, looping }, true);
      });
      return;
    }
    k.for(2 ** 32 - 1, (trip) => {
      const shape = shapes.of(index);
      const held = values.as(start, shape).add(values.as(step, shape).mul(trip));
      looping.set(looping.get().and(values.expand(held, shape).lt(values.vector(end))));
      begin(held);
      this.#trip(loop, looping);
    });
  }

  /** Of a loop whose bounds differ between lanes. If they come from indices, most trips have every lane, and need no mask. */
  #trip({ index, end, body }: Instruction<"for">, looping: VariableRef<"bool">): void {
    const [{ k, shapes }, bounds] = [this.#values, this.#bounds];
    const mask = looping.get();
    const masked = (): void => {
      bounds.markPending(body);
      k.if(any(mask).not(), () => k.break());
      this.#block(body, { mask, looping }, true);
    };
    const isCoherent = [index, end].every((value) => shapes.of(value).kind !== "varying");
    if (!isCoherent || !this.#reserveCopy(body)) {
      masked();
      return;
    }
    const guards = bounds.guardsIn(body);
    k.if(
      all(mask).and(bounds.test(guards)),
      () => bounds.assuming(guards, () => this.#block(body, { mask: undefined })),
      masked,
    );
  }
}
