// What a kernel reads and writes: arrays, variables and matrix fragments.

import type { AtomicOperation, Fragment, KernelArray, Value, Variable } from "../ir/kernel.js";
import { computeType, type ComputeType, type ElementType, type Lanes, type ScalarType } from "../ir/types.js";
import { narrow, widen } from "./conversions.js";
import type { Emitter } from "./emitter.js";
import { Expr, refuseCoercion, valueOf, type Operand } from "./expression.js";

/** An i32 index is taken by its bits, so a negative one is out of range. */
export type Index = Expr<"u32"> | Expr<"i32"> | number;

/** @internal */
export function indexValue(emitter: Emitter, index: Index): Value {
  const unsigned = index instanceof Expr && index.type === "i32" ? index.bitcast("u32") : index;
  return valueOf(emitter, unsigned, { scalar: "u32", lanes: 1 });
}

/** A buffer or workgroup array. f16 and bf16 elements are computed in f32, i8 in i32, and u8 in u32. */
export class ArrayRef<E extends ElementType = ElementType> {
  /** @internal */
  readonly array: KernelArray;
  readonly #emitter: Emitter;

  /** @internal */
  constructor(emitter: Emitter, array: KernelArray) {
    this.#emitter = emitter;
    this.array = array;
    // So that `y[0] = value` throws, and is not lost.
    Object.freeze(this);
  }

  get element(): E {
    return this.array.element as E;
  }

  [Symbol.toPrimitive](): never {
    return refuseCoercion(this.#emitter, "read an array with .load(index), then use add, lt and the like");
  }

  /**
   * With `lanes`, that many consecutive elements. `aligned` promises that `lanes` divides the index. With
   * `count`, only the lanes below it are read or need be in range, and the others are zero.
   */
  load(
    index: Index,
    options: { lanes?: Lanes; aligned?: boolean | undefined; count?: Index | undefined } = {},
  ): Expr<ComputeType<E>> {
    const emitter = this.#emitter;
    emitter.checkOptions("a load", options, ["lanes", "aligned", "count"]);
    const { lanes, aligned, count } = options;
    const carrier = emitter.load(this.array, indexValue(emitter, index), lanes, aligned, this.#count(count));
    return widen(new Expr(emitter, carrier), this.element) as Expr<ComputeType<E>>;
  }

  /** With `count`, only the lanes below it are written or need be in range. */
  store(
    index: Index,
    value: Operand<ComputeType<E>>,
    options: { aligned?: boolean | undefined; count?: Index | undefined } = {},
  ): void {
    this.#emitter.checkOptions("a store", options, ["aligned", "count"]);
    const carrier = narrow(this.#computed(value), this.element);
    this.#emitter.store(
      this.array,
      indexValue(this.#emitter, index),
      carrier.value,
      options.aligned,
      this.#count(options.count),
    );
  }

  /** On an i32 or u32 array. Gives the earlier value, which depends on the order that invocations ran in. */
  atomic(operation: AtomicOperation, index: Index, value: Operand<ComputeType<E>>): Expr<ComputeType<E>> {
    const emitter = this.#emitter;
    const known = ["add", "min", "max", "and", "or", "xor", "exchange"];
    if (!known.includes(operation)) emitter.fail(`an atomic operation is one of ${known.join(", ")}`);
    const operand = this.#computed(value).value;
    return new Expr(emitter, emitter.atomic(operation, this.array, indexValue(emitter, index), operand));
  }

  #count(count: Index | undefined): Value | undefined {
    return count === undefined ? undefined : indexValue(this.#emitter, count);
  }

  #computed(value: unknown): Expr {
    const scalar = computeType(this.array.element);
    const computed = new Expr(this.#emitter, valueOf(this.#emitter, value, { scalar, lanes: 1 }));
    if (computed.type === scalar) return computed;
    return this.#emitter.fail(
      `${this.array.name} takes ${scalar} values, not ${computed.type}; cast it first`,
    );
  }
}

export class VariableRef<T extends ScalarType = ScalarType> {
  readonly #emitter: Emitter;
  readonly #variable: Variable;

  /** @internal */
  constructor(initial: Expr<T>) {
    this.#emitter = initial.emitter;
    this.#variable = initial.emitter.variable(initial.value.type);
    this.#emitter.set(this.#variable, initial.value);
  }

  [Symbol.toPrimitive](): never {
    return refuseCoercion(this.#emitter, "read a variable with .get(), then use add, lt and the like");
  }

  get(): Expr<T> {
    return new Expr(this.#emitter, this.#emitter.get(this.#variable));
  }

  set(value: Operand<T>): void {
    this.#emitter.set(this.#variable, valueOf(this.#emitter, value, this.#variable.type));
  }
}

/** Where a fragment lies in an array. The index and stride are each a multiple of 16 bytes. */
export interface FragmentLayout {
  readonly index: Index;
  /** Elements from one row to the next, or from one column to the next with `columnMajor`. */
  readonly stride: Index;
  readonly columnMajor?: boolean;
}

export class FragmentRef {
  readonly #emitter: Emitter;
  readonly #fragment: Fragment;

  /** @internal */
  constructor(emitter: Emitter, fragment: Fragment) {
    this.#emitter = emitter;
    this.#fragment = fragment;
  }

  [Symbol.toPrimitive](): never {
    return refuseCoercion(this.#emitter, "a fragment has only load, store, clear and multiplyAdd");
  }

  clear(): void {
    this.#emitter.fragmentClear(this.#fragment);
  }

  load(from: ArrayRef, layout: FragmentLayout): void {
    this.#access("fragmentLoad", from, layout);
  }

  store(to: ArrayRef, layout: FragmentLayout): void {
    this.#access("fragmentStore", to, layout);
  }

  /** Adds `a · b` to this accumulator. */
  multiplyAdd(a: FragmentRef, b: FragmentRef): void {
    this.#emitter.fragmentMultiplyAdd(this.#fragment, a.#fragment, b.#fragment);
  }

  #access(kind: "fragmentLoad" | "fragmentStore", { array }: ArrayRef, layout: FragmentLayout): void {
    this.#emitter.checkOptions("a fragment's layout", layout, ["index", "stride", "columnMajor"]);
    const [index, stride] = [
      indexValue(this.#emitter, layout.index),
      indexValue(this.#emitter, layout.stride),
    ];
    const columnMajor = layout.columnMajor ?? false;
    this.#emitter.fragmentAccess({ kind, fragment: this.#fragment, array, index, stride, columnMajor });
  }
}
