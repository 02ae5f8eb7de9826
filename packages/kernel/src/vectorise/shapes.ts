// How each value of a parallel loop varies between neighbouring trips, which become the lanes of a vector, and where the
// lanes may take different paths. Variables and loops settle by repetition.

import type { Block, Instruction, Value, Variable } from "../ir/kernel.js";
import { isInteger } from "../ir/types.js";
import { inputsOf } from "../ir/walk.js";

/**
 * Lane n is lane 0 plus n strides, modulo 2³². Only an integer has a stride other than 0. An `exact` stride always holds,
 * so lane 0 stands for the value. A `likely` one holds in most vectors, as that of a clamped index does.
 */
export interface Shape {
  readonly kind: "exact" | "likely" | "varying";
  readonly stride: number;
}

/** A variable, from a `set` that every use follows to the end of that block. Unrolling gives a variable several. */
export interface LiveRange {
  readonly variable: Variable;
  /** The `set` that starts it. */
  readonly start: Instruction;
  shape: Shape;
  /** The place of its last `get`, in the order of the code. */
  lastRead: number;
}

export interface Shapes {
  /** What is defined outside the loop is uniform. */
  of(value: Value): Shape;
  /** For each `get` and `set`, but those that read a variable which the loop never sets. */
  readonly ranges: ReadonlyMap<Instruction, LiveRange>;
  /** Each `set` that must leave the inactive lanes as they are. */
  readonly blends: ReadonlySet<Instruction>;
  /** Each inner loop that the lanes may leave at different trips. */
  readonly divergentLoops: ReadonlySet<Instruction>;
}

const UNIFORM: Shape = { kind: "exact", stride: 0 };
const VARYING: Shape = { kind: "varying", stride: 0 };
const likely = (stride: number): Shape => ({ kind: "likely", stride });

export const isUniform = ({ kind, stride }: Shape): boolean => kind === "exact" && stride === 0;

function withStride(stride: number, shapes: readonly Shape[]): Shape {
  return { kind: shapes.every(({ kind }) => kind === "exact") ? "exact" : "likely", stride: stride | 0 };
}

/** Of a value that is one or the other. A uniform one is taken for the exception, such as the limit of a clamp. */
function either(a: Shape, b: Shape, isChoiceUniform: boolean): Shape {
  if (a.kind === "varying" || b.kind === "varying") return VARYING;
  if (a.stride === b.stride) return isChoiceUniform ? withStride(a.stride, [a, b]) : likely(a.stride);
  return a.stride === 0 || b.stride === 0 ? likely(a.stride + b.stride) : VARYING;
}

function operationShape(
  { operation, operands, result }: Instruction<"operation">,
  shapes: readonly Shape[],
  constants: readonly (number | undefined)[],
  lanes: number,
): Shape {
  if (shapes.some(({ kind }) => kind === "varying")) return VARYING;
  if (operation !== "select" && shapes.every(({ stride }) => stride === 0)) return withStride(0, shapes);
  const [a = UNIFORM, b = UNIFORM, c = UNIFORM] = shapes;
  if (operation === "select") return either(b, c, isUniform(a));
  // A comparison of indices changes at few places.
  if (result.type.scalar === "bool") return likely(0);
  if (![result, ...operands].every(({ type }) => isInteger(type.scalar))) return VARYING;
  const [left, right] = constants;
  /** Where the second operand cuts the first into runs of this length, whether a vector usually lies within one. */
  const inRuns = (length: number | undefined, stride: number): Shape =>
    b.stride === 0 && (length ?? Infinity) >= lanes * Math.abs(a.stride) ? likely(stride) : VARYING;
  const scaled = (stride: number, factor: number | undefined): Shape =>
    factor === undefined ? VARYING : withStride(Math.imul(stride, factor), shapes);
  const rules: Partial<Record<typeof operation, () => Shape>> = {
    add: () => withStride(a.stride + b.stride, shapes),
    sub: () => withStride(a.stride - b.stride, shapes),
    neg: () => scaled(a.stride, -1),
    bitcast: () => a,
    mul: () => scaled(a.stride + b.stride, left ?? right),
    shl: () => scaled(a.stride, right === undefined ? undefined : 2 ** right),
    min: () => either(a, b, false),
    max: () => either(a, b, false),
    quotient: () => inRuns(right, 0),
    remainder: () => inRuns(right, a.stride),
    shr: () => inRuns(right === undefined ? undefined : 2 ** right, 0),
    and: () => inRuns(right === undefined ? undefined : (right + 1) & ~right, a.stride),
  };
  return rules[operation]?.() ?? VARYING;
}

/** Gives nothing where a variable that the loop sets is read with no `set` that surely comes first. */
function findRanges(
  body: Block,
): { ranges: Map<Instruction, LiveRange>; ends: Map<Instruction, number> } | undefined {
  const [ranges, ends] = [new Map<Instruction, LiveRange>(), new Map<Instruction, number>()];
  const [open, readEarly] = [new Map<Variable, LiveRange>(), new Set<Variable>()];
  let place = 0;

  function visit(block: Block): void {
    const opened: Variable[] = [];
    for (const instruction of block) {
      place++;
      if (instruction.kind === "if") for (const arm of [instruction.then, instruction.otherwise]) visit(arm);
      if (instruction.kind === "for") {
        visit(instruction.body);
        ends.set(instruction, place);
      }
      if (!("variable" in instruction)) continue;
      const { variable, kind } = instruction;
      if (kind === "set" && !open.has(variable)) {
        open.set(variable, { variable, start: instruction, shape: UNIFORM, lastRead: 0 });
        opened.push(variable);
      }
      const range = open.get(variable);
      if (range) ranges.set(instruction, range);
      else readEarly.add(variable);
      if (range && kind === "get") range.lastRead = place;
    }
    for (const variable of opened) open.delete(variable);
  }

  visit(body);
  return [...ranges.values()].some(({ variable }) => readEarly.has(variable)) ? undefined : { ranges, ends };
}

export function findShapes(
  loop: Instruction<"for">,
  lanes: number,
  constantOf: (value: Value) => number | undefined,
): Shapes | undefined {
  const found = findRanges(loop.body);
  if (!found) return undefined;
  const { ranges, ends } = found;
  const shapes = new Map<Value, Shape>([[loop.index, { kind: "exact", stride: 1 }]]);
  const of = (value: Value): Shape => shapes.get(value) ?? UNIFORM;
  const [blends, divergentLoops] = [new Set<Instruction>(), new Set<Instruction>()];
  /** The branches and loops around the instruction in hand, and how many were around the start of each range. */
  const path: Instruction<"if" | "for">[] = [];
  const depths = new Map<LiveRange, number>();
  let changes = 0;

  /** The shape of the choice whether a lane runs this `set`, among the lanes that may read its range again. */
  function choiceOf(range: LiveRange): Shape {
    const around = path.slice(depths.get(range));
    const outermostLoop = around.find(({ kind }) => kind === "for");
    const choices = around.map((one) => {
      if (one.kind === "if") return of(one.condition);
      const isReadLater = one !== outermostLoop || range.lastRead > (ends.get(one) ?? 0);
      return divergentLoops.has(one) && isReadLater ? VARYING : UNIFORM;
    });
    return choices.reduce((a, b) => either(a, b, true), UNIFORM);
  }

  function assign(instruction: Instruction<"set">, range: LiveRange): void {
    if (!depths.has(range)) {
      depths.set(range, path.length);
      range.shape = of(instruction.value);
    }
    const choice = choiceOf(range);
    if (!isUniform(choice)) blends.add(instruction);
    const shape =
      choice.kind === "varying" ? VARYING : either(range.shape, of(instruction.value), isUniform(choice));
    if (shape.kind !== range.shape.kind || shape.stride !== range.shape.stride) changes++;
    range.shape = shape;
  }

  function diverge(inner: Instruction | undefined): void {
    if (!inner || divergentLoops.has(inner)) return;
    divergentLoops.add(inner);
    changes++;
  }

  function resultShape(instruction: Instruction): Shape {
    const inputs = inputsOf(instruction).map(of);
    if (instruction.kind === "operation")
      return operationShape(instruction, inputs, instruction.operands.map(constantOf), lanes);
    if (instruction.kind === "get") return ranges.get(instruction)?.shape ?? UNIFORM;
    const isSame = inputs.every(({ kind, stride }) => kind !== "varying" && stride === 0);
    return isSame && instruction.kind !== "atomic" ? withStride(0, inputs) : VARYING;
  }

  function enter(instruction: Instruction<"if" | "for">): void {
    path.push(instruction);
    if (instruction.kind === "if") for (const arm of [instruction.then, instruction.otherwise]) visit(arm);
    else {
      const { index, start, step, body } = instruction;
      shapes.set(index, isUniform(of(step)) ? of(start) : VARYING);
      if (!inputsOf(instruction).map(of).every(isUniform)) diverge(instruction);
      visit(body);
    }
    path.pop();
  }

  function visit(block: Block): void {
    for (const instruction of block) {
      const range = ranges.get(instruction);
      if ("result" in instruction) shapes.set(instruction.result, resultShape(instruction));
      else if (instruction.kind === "set" && range) assign(instruction, range);
      else if (instruction.kind === "if" || instruction.kind === "for") enter(instruction);
      else if (instruction.kind === "break") {
        const at = path.findLastIndex(({ kind }) => kind === "for");
        if (path.slice(at).some((one) => one.kind === "if" && !isUniform(of(one.condition))))
          diverge(path[at]);
      }
    }
  }

  for (let before = -1; before !== changes;) {
    before = changes;
    visit(loop.body);
  }
  return { of, ranges, blends, divergentLoops };
}
