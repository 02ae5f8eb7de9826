// The layer under the builder and the passes. It appends instructions as they are asked for, with no
// guards or conversions, and checks their types and scopes. It folds integer constants and reuses equal
// pure values; floats are never folded, so the device makes every rounding.
//
// A program's first kernels are built before the engine has optimised any of this, so the paths that every
// instruction takes avoid iterators, spreads and text that only an error needs.

import { removeDeadCode } from "../ir/dead-code.js";
import { KernelError } from "../ir/kernel-error.js";
import type * as IR from "../ir/kernel.js";
import { fit, operations, type Operation } from "../ir/operations.js";
import { carrierType, isFloat, isInteger, LANE_COUNTS, typeName } from "../ir/types.js";
import type { ElementType, Lanes, ScalarType, Size3, ValueType } from "../ir/types.js";
import { callerSite } from "./caller-site.js";
import { simplify } from "./simplify.js";
import type { UnusedConditions } from "./unused-conditions.js";

export interface KernelHeader {
  readonly name: string;
  readonly workgroupSize: Size3;
  readonly subgroupSize?: number | undefined;
}

interface Scope {
  readonly instructions: IR.Instruction[];
  /** Those of the pure values that are defined here. */
  readonly keys: string[];
  open: boolean;
}

type Producer = Extract<IR.Instruction, { result: IR.Value }>;
type Effect = Exclude<IR.Instruction, Producer | IR.Instruction<"if" | "for">>;

const newScope = (): Scope => ({ instructions: [], keys: [], open: true });
const U32: ValueType = { scalar: "u32", lanes: 1 };

export class Emitter {
  readonly header: KernelHeader;
  readonly buffers: IR.BufferArray[] = [];
  readonly workgroupArrays: IR.WorkgroupArray[] = [];
  readonly scalars: IR.ScalarWord[] = [];
  /** Marks the float operations emitted while it is set. */
  keepSubnormals: boolean | undefined;
  /** Products that a later sum may absorb into one `fma`. Only a grant puts any here. */
  readonly contractible = new Set<IR.Value>();
  /** Names the line that an instruction came from. Stack traces are slow, so only users' kernels have it. */
  site: () => string | undefined = () => undefined;
  /** Only users' kernels have it. Generators and passes may leave what they like to dead-code removal. */
  unusedConditions: UnusedConditions | undefined;

  readonly #root = newScope();
  #scope = this.#root;
  /** The pure values in scope, by what they compute. */
  readonly #known = new Map<string, IR.Value>();
  readonly #definingScopes = new Map<object, Scope>();
  readonly #definitions = new Map<IR.Value, Producer>();
  #loopDepth = 0;
  #nextId = 0;

  constructor(header: KernelHeader) {
    this.header = header;
  }

  fail(problem: string): never {
    throw new KernelError(this.header.name, problem, callerSite());
  }

  /** The instruction that made a value. A loop's index has none. */
  definitionOf(value: IR.Value): Producer | undefined {
    return this.#definitions.get(value);
  }

  constantOf(value: IR.Value): number | undefined {
    const definition = this.#definitions.get(value);
    return definition?.kind === "constant" ? definition.value : undefined;
  }

  buffer(name: string, element: ElementType, writable: boolean): IR.BufferArray {
    const buffer = this.#declare({ space: "buffer" as const, name, element, writable }, this.#root);
    this.buffers.push(buffer);
    return buffer;
  }

  workgroupArray(name: string, element: ElementType, length: number): IR.WorkgroupArray {
    if (!Number.isSafeInteger(length) || length < 1)
      this.fail(`a workgroup array cannot have ${length} elements`);
    const array = this.#declare({ space: "workgroup" as const, name, element, length }, this.#root);
    this.workgroupArrays.push(array);
    return array;
  }

  /** Adds a word to the launch's scalars, and gives its number. */
  scalarWord(word: IR.ScalarWord): number {
    return this.scalars.push(word) - 1;
  }

  /** It must be set before it is read. */
  variable(type: ValueType): IR.Variable {
    return this.#declare({ type }, this.#scope);
  }

  fragment(use: IR.Fragment["use"], shape: IR.MatrixShape): IR.Fragment {
    if (this.header.subgroupSize === undefined) this.fail("fragments need a subgroupSize");
    return this.#declare({ use, shape }, this.#scope);
  }

  /** Plain JavaScript has no type check, and an option that is ignored gives wrong numbers. */
  checkOptions(what: string, options: unknown, names: readonly string[]): void {
    const isObject = typeof options === "object" && options !== null;
    if (!isObject || Object.keys(options).some((name) => !names.includes(name)))
      this.fail(`${what} takes an object with only ${names.join(", ")}`);
  }

  constant(value: number, type: ValueType): IR.Value {
    const exact = fit[type.scalar](value);
    const key = `${typeName(type)} ${Object.is(exact, -0) ? "-0" : exact}`;
    return this.#pure(key, type, (result) => ({ kind: "constant", result, value: exact }), this.#root);
  }

  builtin(builtin: IR.Builtin): IR.Value {
    if (builtin === "subgroupId" && !this.header.subgroupSize) this.fail("subgroupId needs a subgroupSize");
    return this.#pure(builtin, U32, (result) => ({ kind: "builtin", result, builtin }), this.#root);
  }

  scalar(word: number): IR.Value {
    const scalar = this.scalars[word]?.type ?? this.fail(`there is no scalar word ${word}`);
    const make = (result: IR.Value): Producer => ({ kind: "scalar", result, word });
    return this.#pure(`scalar ${word}`, { scalar, lanes: 1 }, make, this.#root);
  }

  /** `to` is the result's type, for the operations that leave a choice. */
  operation(operation: Operation, operands: readonly IR.Value[], to?: ScalarType): IR.Value {
    const type = this.#resultType(operation, operands, to);
    const simple = simplify(this, operation, operands, type);
    if (simple) return simple;
    const { keepSubnormals } = this;
    const isMarked =
      keepSubnormals !== undefined &&
      (isFloat(type.scalar) || operands.some((one) => isFloat(one.type.scalar)));
    const key = operands.reduce((text, { id }) => `${text} ${id}`, `${operation} ${type.scalar}`);
    if (!isMarked)
      return this.#pure(key, type, (result) => ({ kind: "operation", result, operation, operands }));
    const make = (result: IR.Value): Producer => ({
      kind: "operation",
      result,
      operation,
      operands,
      keepSubnormals,
    });
    return this.#pure(`${key} ${keepSubnormals}`, type, make);
  }

  lane(vector: IR.Value, lane: number): IR.Value {
    this.#use(vector);
    const { scalar, lanes } = vector.type;
    if (!Number.isInteger(lane) || lane < 0 || lane >= lanes)
      this.fail(`${typeName(vector.type)} has no lane ${lane}`);
    const definition = this.#definitions.get(vector);
    if (definition?.kind === "constant") return this.constant(definition.value, { scalar, lanes: 1 });
    const known = lanes === 1 ? vector : definition?.kind === "vector" ? definition.lanes[lane] : undefined;
    const make = (result: IR.Value): Producer => ({ kind: "lane", result, vector, lane });
    return known ?? this.#pure(`lane ${vector.id} ${lane}`, { scalar, lanes: 1 }, make);
  }

  vector(lanes: readonly IR.Value[]): IR.Value {
    const first = lanes[0] ?? this.fail("a vector needs lanes");
    for (const lane of lanes) this.#expect(lane, { scalar: first.type.scalar, lanes: 1 }, "a vector's lane");
    if (lanes.length === 1) return first;
    const type = { scalar: first.type.scalar, lanes: this.#lanes(lanes.length) };
    const splat = lanes.every((lane) => lane === first) ? this.constantOf(first) : undefined;
    if (splat !== undefined) return this.constant(splat, type);
    const key = `vector ${lanes.map(({ id }) => id).join()}`;
    return this.#pure(key, type, (result) => ({ kind: "vector", result, lanes }));
  }

  get(variable: IR.Variable): IR.Value {
    this.#use(variable);
    return this.#produce(variable.type, (result) => ({ kind: "get", result, variable }));
  }

  set(variable: IR.Variable, value: IR.Value): void {
    this.#use(variable);
    this.#expect(value, variable.type, "the variable's value");
    this.#append({ kind: "set", variable, value });
  }

  /** With `count`, only the lanes below it are read, and the others are zero. */
  load(
    array: IR.KernelArray,
    index: IR.Value,
    lanes: Lanes = 1,
    aligned = false,
    count?: IR.Value,
  ): IR.Value {
    const type = { scalar: carrierType(array.element), lanes: this.#lanes(lanes) };
    const site = this.#access(array, index, false);
    const mask = this.#mask(count, lanes);
    if (!mask || lanes > 1) {
      return this.#produce(type, (result) => ({
        kind: "load",
        result,
        array,
        index,
        site,
        aligned: aligned && lanes > 1,
        count: mask,
      }));
    }
    const element = this.variable(type);
    this.set(element, this.constant(0, type));
    this.#unlessZero(mask, () => this.set(element, this.load(array, index)));
    return this.get(element);
  }

  /** With `count`, only the lanes below it are written. */
  store(array: IR.KernelArray, index: IR.Value, value: IR.Value, aligned = false, count?: IR.Value): void {
    const { lanes } = value.type;
    this.#expect(value, { scalar: carrierType(array.element), lanes }, `a value stored in ${array.name}`);
    const site = this.#access(array, index, true);
    const mask = this.#mask(count, lanes);
    if (mask && lanes === 1) this.#unlessZero(mask, () => this.store(array, index, value));
    else
      this.#append({ kind: "store", array, index, site, aligned: aligned && lanes > 1, count: mask, value });
  }

  prefetch(array: IR.KernelArray, index: IR.Value): void {
    this.#append({ kind: "prefetch", array, index, site: this.#access(array, index, false) });
  }

  atomic(operation: IR.AtomicOperation, array: IR.KernelArray, index: IR.Value, value: IR.Value): IR.Value {
    if (!isInteger(array.element))
      this.fail(`atomics need an i32 or u32 array, and ${array.name} is ${array.element}`);
    this.#expect(value, { scalar: array.element, lanes: 1 }, "an atomic's operand");
    const site = this.#access(array, index, true);
    return this.#produce(value.type, (result) => ({
      kind: "atomic",
      result,
      operation,
      value,
      array,
      index,
      site,
    }));
  }

  if(condition: IR.Value, then: () => void, otherwise?: () => void): void {
    this.#expect(condition, { scalar: "bool", lanes: 1 }, "a condition");
    this.#append({ kind: "if", condition, then: this.#block(then), otherwise: this.#block(otherwise) });
  }

  for(start: IR.Value, end: IR.Value, step: IR.Value, emit: (index: IR.Value) => void): void {
    for (const bound of [start, end, step]) this.#expect(bound, U32, "a loop's bound or step");
    if (this.constantOf(step) === 0) this.fail("a loop's step cannot be 0");
    const index = { id: this.#nextId++, type: U32 };
    this.#loopDepth++;
    const body = this.#block(() => {
      this.#definingScopes.set(index, this.#scope);
      emit(index);
    });
    this.#loopDepth--;
    this.#append({ kind: "for", index, start, end, step, body });
  }

  break(): void {
    if (this.#loopDepth === 0) this.fail("break is outside any loop");
    this.#append({ kind: "break" });
  }

  barrier(buffers: boolean): void {
    this.#append({ kind: "barrier", buffers, site: this.site() });
  }

  fragmentClear(fragment: IR.Fragment): void {
    this.#use(fragment);
    if (fragment.use !== "accumulator") this.fail("only an accumulator can be cleared");
    this.#append({ kind: "fragmentClear", fragment, site: this.site() });
  }

  fragmentAccess(access: IR.Instruction<"fragmentLoad" | "fragmentStore">): void {
    const { fragment, array, kind } = access;
    this.#use(fragment);
    const element = fragment.use === "accumulator" ? fragment.shape.accumulator : fragment.shape.operand;
    if (array.element !== element)
      this.fail(`the fragment holds ${element}, and ${array.name} is ${array.element}`);
    if (kind === "fragmentStore" && fragment.use !== "accumulator")
      this.fail("only an accumulator can be stored");
    this.#expect(access.stride, U32, "a stride");
    this.#append({ ...access, site: this.#access(array, access.index, kind === "fragmentStore") });
  }

  fragmentMultiplyAdd(accumulator: IR.Fragment, a: IR.Fragment, b: IR.Fragment): void {
    const keys = ["m", "n", "k", "operand", "accumulator"] as const;
    for (const [use, fragment] of Object.entries({ accumulator, a, b })) {
      this.#use(fragment);
      if (fragment.use !== use)
        this.fail(`multiplyAdd needs an "${use}" fragment, and got "${fragment.use}"`);
      if (keys.some((key) => fragment.shape[key] !== a.shape[key])) this.fail("the fragments' shapes differ");
    }
    this.#append({ kind: "fragmentMultiplyAdd", accumulator, a, b, site: this.site() });
  }

  finish(): IR.Kernel {
    this.#root.open = false;
    const { header, buffers, workgroupArrays, scalars } = this;
    return { ...header, buffers, workgroupArrays, scalars, body: removeDeadCode(this.#root.instructions) };
  }

  #declare<T extends object>(fields: T, home: Scope): T & { id: number } {
    const item = { id: this.#nextId++, ...fields };
    this.#definingScopes.set(item, home);
    return item;
  }

  #block(emit: (() => void) | undefined): IR.Block {
    const outer = this.#scope;
    const scope = (this.#scope = newScope());
    emit?.();
    this.#scope = outer;
    scope.keys.forEach((key) => this.#known.delete(key));
    scope.open = false;
    return scope.instructions;
  }

  #append(instruction: Effect | Producer | IR.Instruction<"if" | "for">, scope = this.#scope): void {
    if (!this.#root.open) this.fail("the kernel is finished; its body must be built synchronously");
    if (scope.instructions.at(-1)?.kind === "break") this.fail("nothing can follow a break in its block");
    scope.instructions.push(instruction);
  }

  #produce(type: ValueType, make: (result: IR.Value) => Producer, scope = this.#scope): IR.Value {
    const result = { id: this.#nextId++, type };
    this.#definingScopes.set(result, scope);
    const instruction = make(result);
    this.#append(instruction, scope);
    this.#definitions.set(result, instruction);
    return result;
  }

  /** A block is appended when it closes, so a value put in the root meanwhile still comes before it. */
  #pure(key: string, type: ValueType, make: (result: IR.Value) => Producer, scope = this.#scope): IR.Value {
    const known = this.#known.get(key);
    if (known) return known;
    const value = this.#produce(type, make, scope);
    this.#known.set(key, value);
    scope.keys.push(key);
    return value;
  }

  #use(item: object): void {
    const home = this.#definingScopes.get(item) ?? this.fail("a value from another kernel is used here");
    if (!home.open) this.fail("a value is used outside the block that made it; carry it out in a variable");
  }

  #expect(value: IR.Value, type: ValueType, what: string): void {
    this.#use(value);
    if (value.type.scalar === type.scalar && value.type.lanes === type.lanes) return;
    this.fail(`${what} must be ${typeName(type)}, not ${typeName(value.type)}`);
  }

  #lanes(count: number): Lanes {
    return LANE_COUNTS.find((lanes) => lanes === count) ?? this.fail(`no vector has ${count} lanes`);
  }

  /** Checks it, and gives its site. */
  #access(array: IR.KernelArray, index: IR.Value, writes: boolean): string | undefined {
    this.#use(array);
    this.#expect(index, U32, "an index");
    if (writes && array.space === "buffer" && !array.writable) this.fail(`${array.name} is read-only`);
    return this.site();
  }

  /** The count, unless it is known to cover every lane. */
  #mask(count: IR.Value | undefined, lanes: Lanes): IR.Value | undefined {
    if (!count) return undefined;
    this.#expect(count, U32, "a count");
    return (this.constantOf(count) ?? 0) < lanes ? count : undefined;
  }

  /** A masked scalar is a branch, so only vectors ever have a count. */
  #unlessZero(count: IR.Value, then: () => void): void {
    this.if(this.operation("ne", [count, this.constant(0, U32)]), then);
  }

  #resultType(operation: Operation, operands: readonly IR.Value[], to: ScalarType | undefined): ValueType {
    const rule = operations[operation];
    const typed = operands[operation === "select" ? 1 : 0];
    if (!typed || operands.length !== rule.arity) this.fail(`${operation} takes ${rule.arity} operands`);
    const { scalar, lanes } = typed.type;
    if (!rule.operands.includes(scalar))
      this.fail(`${operation} takes ${rule.operands.join(" or ")}, not ${scalar}`);
    operands.forEach((operand, at) => {
      const expected = operation === "select" && at === 0 ? "bool" : scalar;
      if (operand.type.scalar === expected && operand.type.lanes === lanes) this.#use(operand);
      else this.#expect(operand, { scalar: expected, lanes }, `each operand of ${operation}`);
    });
    if (typeof rule.result !== "object") return { scalar: rule.result ?? scalar, lanes };
    const needsFloat = operation === "convert" && !isFloat(scalar);
    if (!to || to === scalar || !rule.result.includes(to) || (needsFloat && !isFloat(to))) {
      this.fail(`${operation} cannot turn ${scalar} into ${String(to)}`);
    }
    return { scalar: to, lanes };
  }
}
