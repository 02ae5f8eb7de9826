// Values as a kernel's author handles them. A number takes the type of the value beside it, and a scalar
// spreads over a vector's lanes. Every method has one defined result for every input.

import type { Value } from "../ir/kernel.js";
import { fit, type Operation } from "../ir/operations.js";
import { isFloat, typeName, type Lanes, type ScalarType, type ValueType } from "../ir/types.js";
import type { Emitter } from "./emitter.js";

export type Operand<T extends ScalarType = ScalarType> = Expr<T> | (T extends "bool" ? boolean : number);

export function checkScalarType(emitter: Emitter, type: ScalarType): void {
  if (Object.hasOwn(fit, type)) return;
  emitter.fail(`a value's type is one of ${Object.keys(fit).join(", ")}; an array narrows what it stores`);
}

/** @internal Whatever coerced it, the user's operator or a place that takes only a plain number. */
export function refuseCoercion(emitter: Emitter, remedy: string): never {
  return emitter.fail(
    "a kernel value is unknown while the kernel is recorded, so it cannot stand for a plain number or text, " +
      `and JavaScript's operators do not work on it; ${remedy}`,
  );
}

/** @internal Turns an operand into a value of `type`. An `Expr` of another type passes, for the emitter to refuse. */
export function valueOf(emitter: Emitter, operand: unknown, type: ValueType): Value {
  if (operand instanceof Expr) {
    const spreads = operand.lanes === 1 && type.lanes > 1;
    return spreads ? emitter.vector(Array<Value>(type.lanes).fill(operand.value)) : operand.value;
  }
  if (typeof operand !== (type.scalar === "bool" ? "boolean" : "number")) {
    const got = operand === null ? "null" : typeof operand;
    const hint = got === "object" ? "; read a variable with .get(), and an array with .load(index)" : "";
    emitter.fail(`expected a ${type.scalar} value, and got ${got}${hint}`);
  }
  const number = Number(operand);
  if (!isFloat(type.scalar) && fit[type.scalar](number) !== number)
    emitter.fail(`${number} is not a ${type.scalar}`);
  return emitter.constant(number, type);
}

export class Expr<T extends ScalarType = ScalarType> {
  /** @internal */
  readonly emitter: Emitter;
  readonly #value: Value;

  /** @internal */
  constructor(emitter: Emitter, value: Value) {
    this.emitter = emitter;
    this.#value = value;
    if (value.type.scalar === "bool") emitter.unusedConditions?.add(this);
  }

  /** @internal Reading it counts as a use. */
  get value(): Value {
    this.emitter.unusedConditions?.markUsed(this);
    return this.#value;
  }

  get type(): T {
    return this.#value.type.scalar as T;
  }

  get lanes(): Lanes {
    return this.#value.type.lanes;
  }

  /** `a + b` or `a < b` on values would otherwise compute with JavaScript objects, silently. */
  [Symbol.toPrimitive](): never {
    return refuseCoercion(this.emitter, "use add, mul, lt and the like, and k.if or select to choose");
  }

  /** @internal What Node's `console.log` shows, in place of the whole emitter. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Expr<${typeName(this.#value.type)}>`;
  }

  /** @internal One IR operation on this value and others of its type, with no guard. */
  apply<R extends ScalarType = T>(operation: Operation, others: readonly unknown[] = [], to?: R): Expr<R> {
    const type = { scalar: this.type, lanes: widest(this, others) };
    const operands = [valueOf(this.emitter, this, type)];
    others.forEach((operand) => operands.push(valueOf(this.emitter, operand, type)));
    return new Expr(this.emitter, this.emitter.operation(operation, operands, to));
  }

  /** @internal The operand with this value's type and lanes. */
  like(operand: Operand<T>): Expr<T> {
    return new Expr(this.emitter, valueOf(this.emitter, operand, this.#value.type));
  }

  add(other: Operand<T>): Expr<T> {
    return this.apply("add", [other]);
  }

  sub(other: Operand<T>): Expr<T> {
    return this.apply("sub", [other]);
  }

  mul(other: Operand<T>): Expr<T> {
    return this.apply("mul", [other]);
  }

  /** `this · factor + addend`, rounded once. */
  fma(factor: Operand<T>, addend: Operand<T>): Expr<T> {
    return isFloat(this.type) ? this.apply("fma", [factor, addend]) : this.mul(factor).add(addend);
  }

  /** Floats are correctly rounded. Integers round toward zero, and `x / 0` is 0. */
  div(other: Operand<T>): Expr<T> {
    return isFloat(this.type) ? this.apply("div", [other]) : this.#divide("quotient", other);
  }

  /** For integers. It has the dividend's sign, and `x % 0` is 0. */
  rem(other: Operand<T>): Expr<T> {
    return this.#divide("remainder", other);
  }

  neg(): Expr<T> {
    return this.apply("neg");
  }

  abs(): Expr<T> {
    if (this.type === "f32") return this.bitcast("u32").and(0x7fffffff).bitcast(this.type);
    if (this.type !== "f64") return this.type === "u32" ? this : this.apply("max", [this.neg()]);
    return this.apply<"u32">("lowWord").apply("fromWords", [this.apply<"u32">("highWord").and(0x7fffffff)]);
  }

  /** NaN propagates, and −0 is below +0. */
  min(other: Operand<T>): Expr<T> {
    return this.apply(isFloat(this.type) ? "minimum" : "min", [other]);
  }

  max(other: Operand<T>): Expr<T> {
    return this.apply(isFloat(this.type) ? "maximum" : "max", [other]);
  }

  floor(): Expr<T> {
    return this.apply("floor");
  }

  /** To the nearest integer, ties to even. */
  round(): Expr<T> {
    return this.apply("roundEven");
  }

  sqrt(): Expr<T> {
    return this.apply("sqrt");
  }

  exp(): Expr<T> {
    return this.apply("exp");
  }

  log(): Expr<T> {
    return this.apply("log");
  }

  tanh(): Expr<T> {
    return this.apply("tanh");
  }

  erf(): Expr<T> {
    return this.apply("erf");
  }

  sin(): Expr<T> {
    return this.apply("sin");
  }

  cos(): Expr<T> {
    return this.apply("cos");
  }

  /** Bitwise on integers, and logical on bools. Both sides are always evaluated. */
  and(other: Operand<T>): Expr<T> {
    return this.apply("and", [other]);
  }

  or(other: Operand<T>): Expr<T> {
    return this.apply("or", [other]);
  }

  xor(other: Operand<T>): Expr<T> {
    return this.apply("xor", [other]);
  }

  not(): Expr<T> {
    return this.apply("not");
  }

  /** The count is taken modulo 32, as in JavaScript. */
  shl(count: Operand<T>): Expr<T> {
    return this.apply("shl", [this.like(count).apply("and", [31])]);
  }

  /** An i32 keeps its sign. The count is taken modulo 32. */
  shr(count: Operand<T>): Expr<T> {
    return this.apply("shr", [this.like(count).apply("and", [31])]);
  }

  eq(other: Operand<T>): Expr<"bool"> {
    return this.type === "bool" ? this.ne(other).not() : this.apply("eq", [other]);
  }

  ne(other: Operand<T>): Expr<"bool"> {
    return this.apply(this.type === "bool" ? "xor" : "ne", [other]);
  }

  lt(other: Operand<T>): Expr<"bool"> {
    return this.apply("lt", [other]);
  }

  le(other: Operand<T>): Expr<"bool"> {
    return this.apply("le", [other]);
  }

  gt(other: Operand<T>): Expr<"bool"> {
    return this.like(other).apply("lt", [this]);
  }

  ge(other: Operand<T>): Expr<"bool"> {
    return this.like(other).apply("le", [this]);
  }

  /** By its bits, because a compiler may assume that NaN never occurs. */
  isNaN(): Expr<"bool"> {
    if (this.type === "f32") return this.bitcast("u32").and(0x7fffffff).bitcast("i32").gt(0x7f800000);
    const sticky = this.apply<"u32">("lowWord").min(1);
    return this.apply<"u32">("highWord").and(0x7fffffff).or(sticky).gt(0x7ff00000);
  }

  /** On a bool: `this ? ifTrue : ifFalse`. Both sides are evaluated, and one must be an `Expr`. */
  select<R extends ScalarType>(ifTrue: Expr<R>, ifFalse: Operand<NoInfer<R>>): Expr<R>;
  select<R extends ScalarType>(ifTrue: Operand<NoInfer<R>>, ifFalse: Expr<R>): Expr<R>;
  select(ifTrue: Operand, ifFalse: Operand): Expr {
    const { emitter } = this;
    const typed = [ifTrue, ifFalse].find((side) => side instanceof Expr);
    const scalar =
      typed?.type ?? emitter.fail("select needs a type: make one side a constant, such as k.f32(1)");
    const lanes = widest(this, [ifTrue, ifFalse]);
    const sides = [ifTrue, ifFalse].map((side) => valueOf(emitter, side, { scalar, lanes }));
    const condition = valueOf(emitter, this, { scalar: "bool", lanes });
    return new Expr(emitter, emitter.operation("select", [condition, ...sides]));
  }

  /** Floats round to nearest. To an integer, a float rounds toward zero and saturates, and NaN gives 0. */
  cast<R extends ScalarType>(to: R): Expr<R> {
    checkScalarType(this.emitter, to);
    return cast(this, to) as Expr<R>;
  }

  /** Among f32, i32 and u32. */
  bitcast<R extends ScalarType>(to: R): Expr<R> {
    return to === this.#value.type.scalar
      ? new Expr(this.emitter, this.value)
      : this.apply("bitcast", [], to);
  }

  lane(lane: number): Expr<T> {
    return new Expr(this.emitter, this.emitter.lane(this.value, lane));
  }

  /** A vector with this scalar in every lane. */
  splat(lanes: Lanes): Expr<T> {
    return new Expr(this.emitter, valueOf(this.emitter, this, { scalar: this.type, lanes }));
  }

  /** Dividing by 1 in the two undefined cases gives the overflow its wrapped result. */
  #divide(operation: "quotient" | "remainder", other: Operand<T>): Expr<T> {
    const divisor: Expr = this.like(other);
    const byZero = divisor.eq(0);
    const overflows = this.type === "i32" && divisor.eq(-1).and(this.apply<"bool">("eq", [-(2 ** 31)]));
    const result = this.apply(operation, [byZero.or(overflows).select(1, divisor)]);
    return operation === "quotient" ? (byZero.select(0, result as Expr) as Expr<T>) : result;
  }
}

function floatToInteger(value: Expr, to: "i32" | "u32"): Expr {
  const [least, limit] = to === "i32" ? [-(2 ** 31), 2 ** 31] : [0, 2 ** 32];
  const [isNaN, low, high] = [value.isNaN(), value.le(least), value.ge(limit)];
  const converted: Expr = isNaN.or(low).or(high).select(0, value).apply("convert", [], to);
  return isNaN.select(0, low.select(least, high.select(limit - 1, converted)));
}

function cast(value: Expr, to: ScalarType): Expr {
  const { emitter, type: from } = value;
  if (from === to) return value;
  if (to === "bool") return from === "f32" ? value.bitcast("u32").and(0x7fffffff).ne(0) : value.ne(0);
  if (from === "bool") {
    const one = new Expr(emitter, emitter.constant(1, { scalar: to, lanes: 1 }));
    return value.select(one, 0);
  }
  if (isFloat(to)) return value.apply("convert", [], to);
  return isFloat(from) ? floatToInteger(value, to) : value.bitcast(to);
}

function widest(first: Expr, others: readonly unknown[]): Lanes {
  return others.reduce<Lanes>(
    (lanes, other) => (other instanceof Expr && other.lanes > lanes ? other.lanes : lanes),
    first.lanes,
  );
}
