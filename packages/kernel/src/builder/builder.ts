// The builder that a kernel's body receives. Calls append instructions in the order they are made, so
// TypeScript is the macro language: a host loop unrolls, and an array of variables is a register tile.

import type { Axis, Fragment, MatrixShape } from "../ir/kernel.js";
import { elementBytes, type ElementType, type ScalarType } from "../ir/types.js";
import type { Emitter } from "./emitter.js";
import { checkScalarType, Expr, refuseCoercion, valueOf, type Operand } from "./expression.js";
import { ArrayRef, FragmentRef, indexValue, VariableRef, type Index } from "./places.js";

export type Ids = Readonly<Record<Axis, Expr<"u32">>>;

export type ScalarParameterType = Exclude<ScalarType, "bool">;

export interface LoopRange {
  readonly start?: Index;
  readonly end: Index;
  readonly step?: Index;
}

export class KernelBuilder {
  /** @internal */
  readonly emitter: Emitter;

  /** @internal */
  constructor(emitter: Emitter) {
    this.emitter = emitter;
  }

  get localId(): Ids {
    return this.#ids((axis, size) => (size === 1 ? this.u32(0) : this.#builtin(`localId.${axis}`)));
  }

  get workgroupId(): Ids {
    return this.#ids((axis) => this.#builtin(`workgroupId.${axis}`));
  }

  get globalId(): Ids {
    const { workgroupId, localId } = this;
    return this.#ids((axis, size) => workgroupId[axis].mul(size).add(localId[axis]));
  }

  get subgroupId(): Expr<"u32"> {
    return this.#builtin("subgroupId");
  }

  constant<T extends ScalarType>(type: T, value: Operand<T>): Expr<T> {
    checkScalarType(this.emitter, type);
    return new Expr(this.emitter, valueOf(this.emitter, value, { scalar: type, lanes: 1 }));
  }

  f64(value: number): Expr<"f64"> {
    return this.constant("f64", value);
  }

  f32(value: number): Expr<"f32"> {
    return this.constant("f32", value);
  }

  i32(value: number): Expr<"i32"> {
    return this.constant("i32", value);
  }

  u32(value: number): Expr<"u32"> {
    return this.constant("u32", value);
  }

  vector<T extends ScalarType>(lanes: readonly Expr<T>[]): Expr<T> {
    const given: unknown = lanes;
    if (!Array.isArray(given) || !lanes.every((lane) => lane instanceof Expr))
      this.emitter.fail("a vector's lanes are typed values in an array, such as [k.f32(1), k.f32(2)]");
    return new Expr(this.emitter, this.emitter.vector(lanes.map(({ value }) => value)));
  }

  /** @internal The next buffer parameter, read-only. */
  input<E extends ElementType>(name: string, element: E): ArrayRef<E> {
    return new ArrayRef(this.emitter, this.emitter.buffer(name, this.#element(element), false));
  }

  /** @internal The next buffer parameter, which may be read and written. */
  output<E extends ElementType>(name: string, element: E): ArrayRef<E> {
    return new ArrayRef(this.emitter, this.emitter.buffer(name, this.#element(element), true));
  }

  /** @internal The next scalar parameter. An f64 takes two words, the low one first. */
  scalar<T extends ScalarParameterType>(name: string, type: T): Expr<T> {
    const { emitter } = this;
    const word = (as: "f32" | "i32" | "u32"): Expr<T> =>
      new Expr(emitter, emitter.scalar(emitter.scalarWord({ name, type: as })));
    if (!["f64", "f32", "i32", "u32"].includes(type))
      emitter.fail(`the scalar ${name} must be f64, f32, i32 or u32`);
    return type === "f64" ? word("u32").apply("fromWords", [word("u32")]) : word(type);
  }

  /** Memory shared by the workgroup. It holds nothing defined until it is written. */
  shared<E extends ElementType>(name: string, element: E, length: number): ArrayRef<E> {
    return new ArrayRef(this.emitter, this.emitter.workgroupArray(name, this.#element(element), length));
  }

  variable<T extends ScalarType>(initial: Expr<T>): VariableRef<T> {
    if (!(initial instanceof Expr))
      this.emitter.fail("a variable needs a typed first value, such as k.f32(0)");
    return new VariableRef(initial);
  }

  /** An accumulator starts at zero; the others must be loaded. */
  fragment(use: Fragment["use"], shape: MatrixShape): FragmentRef {
    const fragment = new FragmentRef(this.emitter, this.emitter.fragment(use, shape));
    if (use === "accumulator") fragment.clear();
    return fragment;
  }

  if(condition: Operand<"bool">, then: () => void, otherwise?: () => void): void {
    const [first, second] = [this.#body(then), otherwise === undefined ? undefined : this.#body(otherwise)];
    this.emitter.if(this.constant("bool", condition).value, first, second);
  }

  /** A loop from `start` (0) while below `end`, by `step` (1). A lone index is the `end`. */
  for(range: Index | LoopRange, body: (index: Expr<"u32">) => void): void {
    const { emitter } = this;
    if (typeof range === "object" && !(range instanceof Expr))
      emitter.checkOptions("a loop", range, ["start", "end", "step"]);
    const { start = 0, end, step = 1 } = typeof range === "object" && "end" in range ? range : { end: range };
    const bound = (index: Index): Expr["value"] => indexValue(emitter, index);
    const emit = this.#body(body);
    emitter.for(bound(start), bound(end), bound(step), (index) => emit(new Expr(emitter, index)));
  }

  break(): void {
    this.emitter.break();
  }

  /** Waits for the whole workgroup, and orders its shared memory. With `buffers`, its buffer accesses too. */
  barrier(options: { readonly buffers?: boolean } = {}): void {
    this.emitter.checkOptions("a barrier", options, ["buffers"]);
    this.emitter.barrier(options.buffers ?? false);
  }

  /** `k.if(test, y.store(…))` has stored already, and what follows an `await` would land outside its block. */
  #body<A extends unknown[]>(body: (...given: A) => unknown): (...given: A) => void {
    if (typeof body !== "function")
      this.emitter.fail(
        "the body of a branch or loop must be a function, as in k.for({ start, end }, (i) => …)",
      );
    return (...given) => {
      if (body(...given) instanceof Promise)
        this.emitter.fail("the body of a branch or loop must not be async");
    };
  }

  #builtin(name: Parameters<Emitter["builtin"]>[0]): Expr<"u32"> {
    return new Expr(this.emitter, this.emitter.builtin(name));
  }

  #ids(make: (axis: Axis, size: number) => Expr<"u32">): Ids {
    const [x, y, z] = this.emitter.header.workgroupSize;
    const ids = { x: make("x", x), y: make("y", y), z: make("z", z) };
    const refuse = (): never =>
      refuseCoercion(this.emitter, "take .x, .y or .z, then use add, lt and the like");
    return Object.defineProperty(ids, Symbol.toPrimitive, { value: refuse });
  }

  #element(element: ElementType): ElementType {
    if (Object.hasOwn(elementBytes, element)) return element;
    return this.emitter.fail(`an element type is one of ${Object.keys(elementBytes).join(", ")}`);
  }
}
