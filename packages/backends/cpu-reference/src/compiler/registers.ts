// Where a kernel's values and variables live. A scalar is one local, and a bool is 0 or 1. A vector is
// cut into parts, each a v128 of two f64 or four other lanes; a bool lane is all ones or all zeros. A
// vector of two 32-bit lanes leaves the upper half of its part undefined.

import type { ScalarType, Value, ValueType } from "@samebit/kernel/ir";
import { f32, f64, i32, lane, op, shuffle, v128 } from "../wasm/index.js";
import type { Code, Local, NewLocal, WasmType } from "../wasm/index.js";

export const scalarTypes = { f64: "f64", f32: "f32", i32: "i32", u32: "i32", bool: "i32" } as const;
export const shapes = { f64: "f64x2", f32: "f32x4", i32: "i32x4", u32: "i32x4", bool: "i32x4" } as const;

export const lanesPerPart = (scalar: ScalarType): number => (scalar === "f64" ? 2 : 4);

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function partTypes({ scalar, lanes }: ValueType): WasmType[] {
  return lanes === 1 ? [scalarTypes[scalar]] : times(Math.ceil(lanes / lanesPerPart(scalar)), () => "v128");
}

export function item<T>(items: readonly T[], index: number): T {
  const found = items[index];
  if (found === undefined) throw new RangeError("The kernel uses a value that it has not defined");
  return found;
}

export function constantParts(type: ValueType, value: number): Code[] {
  const { scalar, lanes } = type;
  if (lanes === 1) return [{ f64, f32, i32 }[scalarTypes[scalar]](value)];
  return partTypes(type).map(() => v128(shapes[scalar], scalar === "bool" ? -value : value));
}

/** Builds a vector's parts from one scalar for each lane. */
export function gather(type: ValueType, lanes: readonly Code[]): Code[] {
  const [shape, width] = [shapes[type.scalar], lanesPerPart(type.scalar)];
  const asLane = (scalar: Code): Code => (type.scalar === "bool" ? op("i32.sub", i32(0), scalar) : scalar);
  return partTypes(type).map((_, part) => {
    const first = item(lanes, part * width);
    const fill = (vector: Code, scalar: Code, at: number): Code =>
      scalar === first ? vector : lane(`${shape}.replace_lane`, at, vector, asLane(scalar));
    return lanes.slice(part * width, (part + 1) * width).reduce(fill, op(`${shape}.splat`, asLane(first)));
  });
}

export class Registers {
  /** The number in each lane of a constant. */
  readonly constants = new Map<number, number>();
  /** For a constant vector, the scalar that each lane holds. */
  readonly splats = new Map<number, Code>();
  /**
   * A wider form of a value, from which its usual form is made: the masks of a comparison of f64 vectors at
   * that width, or a scalar in every lane. The engine drops whichever nothing reads.
   */
  readonly wideForms = new Map<number, readonly Local[]>();

  readonly #newLocal: NewLocal;
  readonly #reads = new Map<number, readonly Code[]>();
  readonly #locals = new Map<number, readonly Local[]>();
  readonly #reusable = new Set<number>();
  /** Engines allow 50,000 locals, and compile slowly long before that, so dead values' are used again. */
  readonly #free: Record<WasmType, Local[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };

  constructor(newLocal: NewLocal) {
    this.#newLocal = newLocal;
  }

  /** Lets code that is cheap and never changes stand for a value. */
  alias({ id }: Value, parts: readonly Code[]): void {
    this.#reads.set(id, parts);
  }

  /** Gives a value or variable locals of its own for the whole kernel. */
  pin({ id, type }: Value): readonly Local[] {
    return this.#locals.get(id) ?? this.#bind(id, partTypes(type).map(this.#newLocal));
  }

  /** The locals that a value is computed into. Unless it is pinned, they are its own until `release`. */
  define({ id, type }: Value): readonly Local[] {
    const pinned = this.#locals.get(id);
    if (pinned) return pinned;
    this.#reusable.add(id);
    const locals = partTypes(type).map((part) => this.borrow(part));
    return this.#bind(id, locals);
  }

  assign(target: Value, parts: readonly Code[]): Code {
    return this.define(target).map((local, part) => local.set(item(parts, part)));
  }

  assignWide(target: Value, parts: readonly Code[], usualForm: (wide: Code[]) => Code[]): Code {
    const wide = parts.map(() => this.borrow("v128"));
    this.wideForms.set(target.id, wide);
    return [
      wide.map((local, part) => local.set(item(parts, part))),
      this.assign(target, usualForm(wide.map(({ get }) => get))),
    ];
  }

  release({ id }: Value): void {
    if (!this.#reusable.delete(id)) return;
    for (const local of [this.#locals.get(id) ?? [], this.wideForms.get(id) ?? []].flat())
      this.giveBack(local);
    for (const map of [this.#locals, this.#reads, this.wideForms]) map.delete(id);
  }

  borrow(type: WasmType): Local {
    return this.#free[type].pop() ?? this.#newLocal(type);
  }

  giveBack(local: Local): void {
    this.#free[local.type].push(local);
  }

  parts({ id }: Value): readonly Code[] {
    return this.#reads.get(id) ?? [];
  }

  /** Of a scalar, part 0 is the value. */
  part(value: Value, part = 0): Code {
    return item(this.parts(value), part);
  }

  lane(vector: Value, index: number): Code {
    const { scalar } = vector.type;
    const width = lanesPerPart(scalar);
    const bits = lane(
      `${shapes[scalar]}.extract_lane`,
      index % width,
      this.part(vector, Math.floor(index / width)),
    );
    return this.splats.get(vector.id) ?? (scalar === "bool" ? op("i32.and", bits, i32(1)) : bits);
  }

  /** Lanes `2·index` and the next, to go with f64 lanes: a mask at their width, a number in the low half. */
  pair(vector: Value, index: number): Code {
    const { scalar } = vector.type;
    if (scalar === "f64") return this.part(vector, index);
    const [part, low] = [this.part(vector, index >> 1), 2 * (index & 1)];
    if (scalar !== "bool") return low === 0 ? part : shuffle(part, part, [1, 1]);
    return this.wideForms.get(vector.id)?.[index]?.get ?? shuffle(part, part, [low, low, low + 1, low + 1]);
  }

  #bind(id: number, locals: readonly Local[]): readonly Local[] {
    this.#locals.set(id, locals);
    this.#reads.set(
      id,
      locals.map(({ get }) => get),
    );
    return locals;
  }
}
