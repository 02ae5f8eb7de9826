// One random kernel body. It is well typed, stays in range and has no race, so it has exactly one result.

import type { ArrayRef, Expr, KernelBuilder } from "@samebit/kernel/internal";
import { computeType, isInteger, type ElementType, type Lanes, type ScalarType } from "@samebit/kernel/ir";
import type { Form } from "../kernels/forms.js";
import type { Random } from "../random.js";
import type { ModuleBuffer } from "./memory.js";
import { Values } from "./values.js";

/** What the bodies of a module share. */
export interface Setting {
  readonly k: KernelBuilder;
  readonly forms: readonly Form[];
  readonly widths: readonly Lanes[];
  readonly buffers: readonly ModuleBuffer[];
  /** Empty in a module without barriers. Each has room for a vector from every invocation. */
  readonly shared: readonly ArrayRef[];
  /** A power of two. */
  readonly workgroupSize: number;
  /** The invocation's number in its workgroup, and in the launch. */
  readonly local: Expr<"u32">;
  readonly global: Expr<"u32">;
  /** Values that a whole workgroup agrees on. */
  readonly uniforms: readonly Expr<"u32">[];
}

interface Place {
  readonly depth: number;
  /** Whether the whole workgroup gets here together, so that a barrier may stand here. */
  readonly uniform: boolean;
  readonly mayBreak: boolean;
}

/** Their results do not depend on the order of the invocations. */
const COMMUTING = ["add", "min", "max", "and", "or", "xor"] as const;
const MAX_DEPTH = 2;

export class Body {
  readonly #setting: Setting;
  readonly #number: number;
  readonly #random: Random;
  readonly #values: Values;
  readonly #lanes: Lanes;

  constructor(setting: Setting, number: number, random: Random) {
    this.#setting = setting;
    this.#number = number;
    this.#random = random;
    this.#values = new Values(setting.k, random, (type, lanes) => this.#load(type, lanes));
    this.#lanes = random.oneIn(2) ? 1 : random.pick(setting.widths);
  }

  emit(): void {
    this.#block({ depth: 0, uniform: true, mayBreak: false }, 3 + this.#random.below(8));
  }

  #block(place: Place, length: number, end?: () => void): void {
    const emit = (): void => {
      for (let at = 0; at < length; at++) this.#statement(place);
      end?.();
    };
    this.#values.block(emit, (value) => this.#store(value));
  }

  #statement(place: Place): void {
    const { k, forms, shared } = this.#setting;
    const roll = this.#random.below(32);
    const meets = place.uniform && shared.length > 0;
    if (roll < 3 && place.depth < MAX_DEPTH) this.#nest(place, roll === 0 ? "branch" : "loop");
    else if (roll === 3) this.#atomic();
    else if (roll === 4) this.#storeAndReload();
    else if (roll < 7 && meets) this.#exchange();
    else if (roll === 7 && meets) this.#workgroupAtomic();
    else if (roll < 12 && place.mayBreak) k.if(this.#values.take("bool"), () => k.break());
    else this.#values.operate(forms, this.#random.oneIn(6) ? 1 : this.#lanes);
  }

  /** A variable carries a value through the block, and out of it. */
  #nest(outer: Place, kind: "branch" | "loop"): void {
    const [{ k, forms, uniforms }, random, values] = [this.#setting, this.#random, this.#values];
    const type = random.pick(forms).operand;
    const carried = k.variable(values.take(type, this.#lanes));
    const uniform = outer.uniform && random.oneIn(2);
    const place = { depth: outer.depth + 1, uniform, mayBreak: kind === "loop" ? !uniform : outer.mayBreak };
    const small = (): Expr<"u32"> => (uniform ? random.pick(uniforms) : values.take("u32")).and(3);
    const inside = (index?: Expr): void =>
      values.block(
        () => {
          if (index) values.add(index);
          values.add(carried.get());
          this.#block(place, 1 + random.below(4), () => carried.set(values.take(type, this.#lanes)));
        },
        (value) => this.#store(value),
      );
    if (kind === "branch")
      k.if(uniform ? small().lt(2) : values.take("bool"), inside, random.oneIn(2) ? inside : undefined);
    else if (random.oneIn(3)) k.for(1 + random.below(3), inside);
    else k.for({ start: small(), end: small().add(2), step: random.oneIn(2) ? 1 : small().add(1) }, inside);
    values.add(carried.get());
  }

  #bufferFor(type: ScalarType): ModuleBuffer | undefined {
    const fitting = this.#setting.buffers.filter(({ array }) => computeType(array.element) === type);
    return fitting.length > 0 ? this.#random.pick(fitting) : undefined;
  }

  #load(type: ScalarType, lanes: Lanes): Expr {
    const [{ global, uniforms }, random] = [this.#setting, this.#random];
    if (type === "u32" && random.oneIn(6)) return random.pick([global, ...uniforms]).splat(lanes);
    const index = random.oneIn(6) ? this.#values.take("u32") : global.mul(lanes).add(random.below(128));
    const buffer = this.#bufferFor(type);
    return (
      buffer?.loadInput(index, lanes, random.oneIn(2), this.#count(lanes)) ?? this.#load("i32", lanes).lt(0)
    );
  }

  /** Some vector accesses are masked: by a constant, by a count that differs between invocations, or by a huge one. */
  #count(lanes: Lanes): Expr<"u32"> | undefined {
    const [{ k, global, uniforms }, random] = [this.#setting, this.#random];
    if (lanes === 1 || !random.oneIn(6)) return undefined;
    if (random.oneIn(4)) return k.u32(random.below(lanes));
    const count = random
      .pick([global, ...uniforms])
      .add(random.below(lanes))
      .and(2 * lanes - 1);
    return random.oneIn(4) ? count.sub(2) : count;
  }

  /** Stores into a new slot, and gives a way to load what any invocation stored there. */
  #store(value: Expr, buffer = this.#bufferFor(value.type)): (invocation: Expr<"u32">) => Expr {
    if (!buffer) return this.#store(value.cast("u32"));
    const { lanes } = value;
    const skew = this.#random.oneIn(2) ? 0 : this.#random.below(4);
    const start = buffer.reserve(this.#number, lanes) + skew;
    const aligned = skew === 0;
    buffer.array.store(this.#setting.global.mul(lanes).add(start), value, {
      aligned,
      count: this.#count(lanes),
    });
    return (invocation) => buffer.array.load(invocation.mul(lanes).add(start), { lanes, aligned });
  }

  #valueFor(element: ElementType): Expr {
    return this.#values.take(computeType(element), this.#lanes);
  }

  #storeAndReload(): void {
    const buffer = this.#random.pick(this.#setting.buffers);
    this.#values.add(this.#store(this.#valueFor(buffer.array.element), buffer)(this.#setting.global));
  }

  /** On cells that all invocations share it commutes, and its result is dropped. On an invocation's own it is kept. */
  #atomic(): void {
    const [{ buffers, global }, random, values] = [this.#setting, this.#random, this.#values];
    const buffer = random.pick(buffers.filter(({ array }) => isInteger(array.element)));
    const [start, value] = [buffer.reserve(this.#number, 1), values.take(computeType(buffer.array.element))];
    if (random.oneIn(2))
      buffer.array.atomic(random.pick(COMMUTING), values.take("u32").and(3).add(start), value);
    else values.add(buffer.array.atomic(random.pick([...COMMUTING, "exchange"]), global.add(start), value));
  }

  #anyLocal(): Expr<"u32"> {
    return this.#values.take("u32").and(this.#setting.workgroupSize - 1);
  }

  /** Each invocation takes a value from another of its workgroup, through a workgroup array or a buffer. */
  #exchange(): void {
    const [{ k, shared, buffers, local, global }, random, lanes] = [this.#setting, this.#random, this.#lanes];
    if (random.oneIn(3)) {
      const buffer = random.pick(buffers);
      const reload = this.#store(this.#valueFor(buffer.array.element), buffer);
      k.barrier({ buffers: true });
      this.#values.add(reload(global.sub(local).add(this.#anyLocal())));
      k.barrier({ buffers: true });
      return;
    }
    const [array, aligned] = [random.pick(shared), random.oneIn(2)];
    array.store(local.mul(lanes), this.#valueFor(array.element), { aligned });
    k.barrier();
    this.#values.add(array.load(this.#anyLocal().mul(lanes), { lanes, aligned, count: this.#count(lanes) }));
    k.barrier();
  }

  #workgroupAtomic(): void {
    const [{ k, shared, local }, values] = [this.#setting, this.#values];
    const array = this.#random.pick(shared.filter(({ element }) => isInteger(element)));
    array.store(local, values.take(computeType(array.element)));
    k.barrier();
    array.atomic(this.#random.pick(COMMUTING), this.#anyLocal(), values.take(computeType(array.element)));
    k.barrier();
    values.add(array.load(local));
    k.barrier();
  }
}
