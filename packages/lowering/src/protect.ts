// Makes the required operations mean what the table says, on a device that splits fma or whose compiler
// rearranges floats. Such a compiler is left nothing to work with: it sees no float constant, no float
// operation that feeds another, and no product that an fma shares. The exception is a matrix product's
// inner loop; that is left bare, and core checks each such pipeline on a known answer.

import { rewrite, type Emitter, type Expr, type Rewriter } from "@samebit/kernel/internal";
import {
  isFloat,
  signatureOf,
  type Instruction,
  type Kernel,
  type Lanes,
  type Value,
} from "@samebit/kernel/ir";
import { bitsOf, fromBits, highOf, signOf, withHigh, type Float } from "./math/format.js";
import { comparisons } from "./math/ordering.js";
import { softFma } from "./math/soft-float.js";
import { negate } from "./math/subnormals.js";
import { Wide } from "./math/wide.js";
import { accumulationSteps } from "./accumulations.js";
import { sourceOptionsFor, hasOperation, opaqueZero, pin, type Lowering } from "./lowering.js";

class Pins {
  readonly #lowering: Lowering;
  /** Each pinned value, and what it was before. */
  readonly #pinned = new Map<Value, Float>();

  constructor(lowering: Lowering) {
    this.#lowering = lowering;
  }

  add(x: Float): Float {
    const pinned = pin(x, this.#lowering);
    this.#pinned.set(pinned.value, x);
    return pinned;
  }

  /** Pins a value unless the compiler already knows nothing of it. */
  ensure(x: Float): Float {
    const kind = x.emitter.definitionOf(x.value)?.kind;
    return this.#pinned.has(x.value) || kind === "load" || kind === "scalar" ? x : this.add(x);
  }

  /** One pin serves every lane. */
  splat(x: Float, lanes: Lanes): Float {
    const vector = this.add(x).splat(lanes);
    this.#pinned.set(vector.value, vector);
    return vector;
  }

  /**
   * Mesa splits every fma into a product and a sum, optimises, and fuses only the pairs that are still
   * intact (`nir_opt_algebraic.py`). A pair breaks when its product is shared with a `mul` or another fma, or
   * is the same in all invocations and moves to a preamble. So one factor is made to depend on the addend,
   * by a subtraction, which no pin uses. A pair also breaks when a select or a branch joins two fmas with
   * one addend, since the sum moves below the join. Equal pins would move with it, so the result's pin
   * depends on the result.
   */
  fma(a: Float, b: Float, c: Float): Float {
    const factor = this.#tie(this.#pinned.get(a.value) ?? a, "sub", c);
    const result = factor.apply("fma", [b, c]);
    const pinned = this.#tie(result, "add", result);
    this.#pinned.set(pinned.value, result);
    return pinned;
  }

  /** The same float, which as far as the compiler knows depends on `other`. */
  #tie(x: Float, operation: "add" | "sub", other: Float): Float {
    // A float operation leaves it in a vector register. Mesa's AMD compiler does not fuse three scalar ones.
    const mask = opaqueZero(x.emitter, this.#lowering).bitcast("i32").cast("f32").bitcast("u32");
    const zero = bitsOf(other).word(0).and(mask);
    const bits = bitsOf(x);
    return fromBits(new Wide(bits.words.with(0, bits.word(0)[operation](zero))));
  }
}

function pinOperation(step: Instruction<"operation">, rewriter: Rewriter, pins: Pins): Expr | undefined {
  const { operation } = step;
  const { operand, result } = signatureOf(step);
  const operands: Float[] = step.operands.map((value) => rewriter.expr(value));
  const [a, b = a, c = a] = operands;
  if (!a || !b || !c) return undefined;
  if (!isFloat(operand)) {
    const known = operands.every(({ emitter, value }) => emitter.constantOf(value) !== undefined);
    const shows = isFloat(result) && (known || operation === "convert");
    return shows ? pins.add(a.apply(operation, operands.slice(1), result)) : undefined;
  }
  switch (operation) {
    case "add":
    case "mul":
    case "minimum":
    case "maximum":
    case "sqrt":
      return pins.add(
        pins.ensure(a).apply(
          operation,
          operands.slice(1).map((x) => pins.ensure(x)),
        ),
      );
    case "fma":
      return pins.fma(a, b, c);
    case "sub":
    case "div":
      // The second pin hides that the operands may be equal, since x − x is not always 0, nor x / x 1.
      return pins.add(pins.ensure(a).apply(operation, [pins.add(pins.ensure(b))]));
    case "neg":
      return pins.add(negate(a));
    case "floor":
    case "roundEven": {
      const whole = pins.ensure(a).apply(operation);
      return withHigh(whole, highOf(whole).or(signOf(a)));
    }
    case "convert": {
      const converted = pins.ensure(a).apply(operation, [], result);
      return isFloat(result) ? pins.add(converted as Float) : converted;
    }
    case "eq":
    case "ne":
    case "lt":
    case "le":
      return comparisons[operation](a, b);
    default:
      return undefined;
  }
}

function isLoaded(emitter: Emitter, value: Value): boolean {
  const definition = emitter.definitionOf(value);
  if (definition?.kind === "lane") return isLoaded(emitter, definition.vector);
  if (definition?.kind === "vector") return definition.lanes.every((lane) => isLoaded(emitter, lane));
  return definition?.kind === "load" || definition?.kind === "scalar";
}

/** A compiler can find a constant through variables and folding, so only a loaded factor is taken on trust. */
function pinFactor(
  { operands }: Instruction<"operation">,
  rewriter: Rewriter,
  lowering: Lowering,
): Expr | undefined {
  const [a, b, c] = operands.map((value): Float => rewriter.expr(value));
  if (!a || !b || [a, b].some(({ emitter, value }) => isLoaded(emitter, value))) return undefined;
  return pin(a, lowering).apply("fma", [b, c]);
}

export function protectRoundings(kernel: Kernel, lowering: Lowering): Kernel {
  const isEmulated = ({ operation, result: { type } }: Instruction<"operation">): boolean =>
    operation === "fma" && isFloat(type.scalar) && sourceOptionsFor(lowering, type.scalar).emulateFma;
  const pins = sourceOptionsFor(lowering).pinResults ? new Pins(lowering) : undefined;
  const mayFold = ({ operation }: Instruction<"operation">): boolean =>
    operation === "fma" && lowering.arithmetic.foldsFma === true && lowering.math === "strict";
  if (!pins && !hasOperation(kernel, (step) => isEmulated(step) || mayFold(step))) return kernel;

  const accumulations = pins && lowering.hasKnownAnswer ? accumulationSteps(kernel) : undefined;
  // Fast math lets an fma be split.
  const staysBare = (step: Instruction<"operation">): boolean =>
    step.operation === "fma" && (lowering.math === "fast" || accumulations?.has(step) === true);

  // The emulation works in integers, so it can take its constants unpinned, and fold them.
  const bare = new Map<number, Float>();
  return rewrite(kernel, () => (instruction, rewriter) => {
    if (instruction.kind === "constant" && isFloat(instruction.result.type.scalar)) {
      const { value, result } = instruction;
      const constant = rewriter.k.constant(result.type.scalar, value) as Float;
      bare.set(result.id, constant.splat(result.type.lanes));
      return pins?.splat(constant, result.type.lanes);
    }
    if (instruction.kind !== "operation") return undefined;
    if (!isEmulated(instruction)) {
      if (pins) return staysBare(instruction) ? undefined : pinOperation(instruction, rewriter, pins);
      return mayFold(instruction) ? pinFactor(instruction, rewriter, lowering) : undefined;
    }
    const operands = instruction.operands.map((value) => bare.get(value.id) ?? rewriter.expr(value));
    return softFma(...(operands as [Float, Float, Float]));
  });
}
