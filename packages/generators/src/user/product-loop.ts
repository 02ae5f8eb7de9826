// Recognises a user's kernel that is one affine matrix-product loop:
//
//   if (x < … && y < …) { sum = 0; for (k < …) sum += a[affine(x, y, k)] · b[affine(x, y, k)]; c[affine(x, y)] = sum }
//
// Its form is found once. Its sizes and strides depend on scalars, so they are worked out at each launch.

import {
  walk,
  type Block,
  type BufferArray,
  type Instruction,
  type Kernel,
  type Size3,
  type Value,
} from "@samebit/kernel/ir";
import type { ElementType } from "@samebit/kernel/ir";
import { elementCount, type View } from "../plan.js";
import { AffineForms, type Form } from "./affine.js";

interface Access {
  readonly binding: number;
  readonly index: Form;
}

export interface ProductLoop {
  readonly workgroupSize: Size3;
  /** Each is `index < limit`. */
  readonly guards: readonly { readonly index: Form; readonly limit: Form }[];
  readonly depth: Form;
  readonly factors: readonly [Access, Access];
  readonly result: Access;
}

/** Thrown inside this file, and handed back as text. */
class Mismatch extends Error {}

function refuse(why: string): never {
  throw new Mismatch(why);
}

const isPure = ({ kind }: Instruction): boolean =>
  ["constant", "builtin", "scalar", "operation", "get"].includes(kind);

/** The operations that the builder wraps around a load, and around a stored value, for each narrow type. */
const WIDENING: Partial<Record<ElementType, readonly string[]>> = {
  f16: ["widenF16"],
  bf16: ["bitcast", "shl"],
  i8: ["shr", "shl", "bitcast"],
};

class Matcher {
  readonly #kernel: Kernel;
  readonly #definitions = new Map<Value, Instruction>();
  readonly #guards: [Value, Value][] = [];

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    walk(kernel.body, (instruction) => {
      if ("result" in instruction) this.#definitions.set(instruction.result, instruction);
    });
  }

  match(): ProductLoop {
    const body = this.#openGuards(this.#kernel.body);
    const [clear, loop, store, ...rest] = body.filter((one) => !isPure(one));
    if (clear?.kind !== "set" || loop?.kind !== "for" || store?.kind !== "store" || rest.length > 0) {
      refuse("the kernel is not one zeroed sum, one loop and one store");
    }
    if (!this.#isConstant(clear.value, 0) || clear.value.type.lanes > 1)
      refuse("the sum does not start at a scalar zero");
    if (!this.#isConstant(loop.start, 0) || !this.#isConstant(loop.step, 1))
      refuse("the loop does not count up from 0 by 1");
    const [first, second, update, ...others] = loop.body.filter((one) => !isPure(one));
    if (first?.kind !== "load" || second?.kind !== "load" || update?.kind !== "set" || others.length > 0) {
      refuse("the loop does more than load two elements and add their product");
    }
    const isSum = (value: Value | undefined, block: Block): boolean =>
      block.some((one) => one.kind === "get" && one.result === value && one.variable === clear.variable);
    const terms = this.#terms(update.value).find(([sum]) => isSum(sum, loop.body));
    const loads = terms?.slice(1).map((factor) => [first, second].find((load) => this.#widens(factor, load)));
    if (update.variable !== clear.variable || !loads?.includes(first) || !loads.includes(second)) {
      refuse("the loop does not add the product of its two loads to the sum");
    }
    const [narrowed] = store.array.element === "f16" ? this.#operands(store.value, "narrowF16") : [];
    const stored = ["f32", "i32", "u32"].includes(store.array.element) ? store.value : narrowed;
    if (!isSum(stored, body.slice(body.indexOf(loop))))
      refuse("the stored value is not the plain sum, as f32, f16 or a 32-bit integer");

    const forms = new AffineForms(this.#definitions, loop.index, this.#kernel.workgroupSize);
    const form = (value: Value): Form =>
      forms.of(value) ??
      refuse("an index or bound is not affine in globalId.x, globalId.y and the loop's index");
    const access = ({ array, index }: Instruction<"load" | "store">): Access => ({
      binding: this.#kernel.buffers.indexOf(array as BufferArray),
      index: form(index),
    });
    if (
      [first, second].some(({ array }) => array.space !== "buffer" || array.writable) ||
      store.array.space !== "buffer"
    ) {
      refuse("the factors are not both input buffers");
    }
    if (first.array.element !== second.array.element) refuse("the factors have different types");
    return {
      workgroupSize: this.#kernel.workgroupSize,
      guards: this.#guards.map(([index, limit]) => ({ index: form(index), limit: form(limit) })),
      depth: form(loop.end),
      factors: [access(first), access(second)],
      result: access(store),
    };
  }

  #openGuards(block: Block): Block {
    const last = block.at(-1);
    if (last?.kind !== "if" || last.otherwise.length > 0 || !block.slice(0, -1).every(isPure)) return block;
    const conditions = [last.condition];
    for (const condition of conditions) {
      const [[index, limit], both] = [this.#operands(condition, "lt"), this.#operands(condition, "and")];
      if (index && limit) this.#guards.push([index, limit]);
      else if (both.length === 0) refuse("a condition is not of the form index < limit");
      conditions.push(...both);
    }
    return this.#openGuards(last.then);
  }

  #operands(value: Value | undefined, operation: string): readonly Value[] {
    const definition = value && this.#definitions.get(value);
    return definition?.kind === "operation" && definition.operation === operation ? definition.operands : [];
  }

  #isConstant(value: Value | undefined, wanted: number): boolean {
    const definition = value && this.#definitions.get(value);
    return definition?.kind === "constant" && definition.value === wanted;
  }

  /** The ways to read a value as `[sum, factor, factor]`. */
  #terms(value: Value): (Value | undefined)[][] {
    const [a, b, c] = this.#operands(value, "fma");
    const [left, right] = this.#operands(value, "add");
    return [
      [c, a, b],
      [left, ...this.#operands(right, "mul")],
      [right, ...this.#operands(left, "mul")],
    ];
  }

  #widens(factor: Value | undefined, { array, result }: Instruction<"load">): boolean {
    // Only the builder sees a narrow element's raw load, so a chain that reaches it is the builder's own.
    const carrier = (WIDENING[array.element] ?? []).reduce(
      (value, operation) => this.#operands(value, operation)[0],
      factor,
    );
    return carrier === result;
  }
}

/** Gives why not as text, and `undefined` for a kernel with no loop at all. */
export function findProductLoop(kernel: Kernel): ProductLoop | string | undefined {
  const kinds = new Set<string>();
  walk(kernel.body, ({ kind }) => kinds.add(kind));
  try {
    return kinds.has("for") ? new Matcher(kernel).match() : undefined;
  } catch (error) {
    if (error instanceof Mismatch) return error.message;
    throw error;
  }
}

export interface Factor {
  readonly binding: number;
  readonly view: View;
}

/** One launch as a dense product into the start of buffer `result`, or why it is none. `views` are the buffers'. */
export function resolveProductLoop(
  loop: ProductLoop,
  words: readonly number[],
  grid: Size3,
  views: readonly View[],
): { a: Factor; b: Factor; result: number } | string {
  const lengths = { x: grid[0] * loop.workgroupSize[0], y: grid[1] * loop.workgroupSize[1] };
  const isFixed = ({ x, y, k }: ReturnType<Form>): boolean => x === 0 && y === 0 && k === 0;
  for (const guard of loop.guards) {
    const [index, limit] = [guard.index(words), guard.limit(words)];
    const axis = index.x === 1 ? "x" : "y";
    if (!isFixed(limit) || index.constant !== 0 || !isFixed({ ...index, [axis]: index[axis] - 1 }))
      return "a condition does not bound globalId.x or globalId.y";
    lengths[axis] = Math.min(lengths[axis], limit.constant);
  }
  const [depth, stored] = [loop.depth(words), loop.result.index(words)];
  if (!isFixed(depth) || grid[2] * loop.workgroupSize[2] !== 1)
    return "the launch is not one product of fixed depth";

  for (const [row, column] of [
    ["y", "x"],
    ["x", "y"],
  ] as const) {
    const [m, n, k] = [lengths[row], lengths[column], depth.constant];
    const output = views[loop.result.binding];
    if (stored.constant !== 0 || stored[column] !== 1 || stored[row] !== n || output?.offset !== 0) continue;
    const factor = (own: "x" | "y", other: "x" | "y", asLeft: boolean): Factor | undefined => {
      const access = loop.factors.find(({ index }) => index(words)[other] === 0 && index(words)[own] > 0);
      const [index, view] = [access?.index(words), access && views[access.binding]];
      if (!access || !index || !view) return undefined;
      if (index.constant + (lengths[own] - 1) * index[own] + (k - 1) * index.k >= elementCount(view.shape))
        return undefined;
      const [shape, strides] = asLeft
        ? [
            [m, k],
            [index[own], index.k],
          ]
        : [
            [k, n],
            [index.k, index[own]],
          ];
      return {
        binding: access.binding,
        view: { type: view.type, shape, strides, offset: view.offset + index.constant },
      };
    };
    const [a, b] = [factor(row, column, true), factor(column, row, false)];
    if (m * n * k === 0 || m * n > elementCount(output.shape) || !a || !b)
      return "the indices are not those of a whole product within its buffers";
    return { a, b, result: loop.result.binding };
  }
  return "the result is not stored densely from the start of its tensor";
}
