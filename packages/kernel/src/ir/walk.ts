// Reading a kernel: its instructions in order, what each one uses, and what the whole needs.

import type { Block, Builtin, Fragment, Instruction, Kernel, Value, Variable } from "./kernel.js";
import type { Signature } from "./operations.js";
import { elementBytes } from "./types.js";

/** Visits each instruction before those nested in it. */
export function walk(block: Block, visit: (instruction: Instruction) => void): void {
  for (const instruction of block) {
    visit(instruction);
    if (instruction.kind === "for") walk(instruction.body, visit);
    if (instruction.kind === "if") {
      walk(instruction.then, visit);
      walk(instruction.otherwise, visit);
    }
  }
}

/** Whether any instruction passes the test, nested ones included. */
export function someInstruction(block: Block, test: (instruction: Instruction) => boolean): boolean {
  return block.some(
    (one) =>
      test(one) ||
      (one.kind === "for" && someInstruction(one.body, test)) ||
      (one.kind === "if" && (someInstruction(one.then, test) || someInstruction(one.otherwise, test))),
  );
}

/** The instruction that makes each value, nested ones included. A loop's index has none. */
export function definitionsIn(block: Block): ReadonlyMap<Value, Instruction> {
  const definitions = new Map<Value, Instruction>();
  walk(block, (instruction) => "result" in instruction && definitions.set(instruction.result, instruction));
  return definitions;
}

export function hasBarrier(block: Block): boolean {
  return someInstruction(block, ({ kind }) => kind === "barrier");
}

/** Whether the block can leave the loop around it. */
export function breaksOut(block: Block): boolean {
  return block.some(
    (one) => one.kind === "break" || (one.kind === "if" && (breaksOut(one.then) || breaksOut(one.otherwise))),
  );
}

/** The values that an instruction reads, leaving out those of its nested blocks. */
export function inputsOf(instruction: Instruction): readonly Value[] {
  switch (instruction.kind) {
    case "operation":
      return instruction.operands;
    case "set":
      return [instruction.value];
    case "lane":
      return [instruction.vector];
    case "vector":
      return instruction.lanes;
    case "load":
      return instruction.count ? [instruction.index, instruction.count] : [instruction.index];
    case "store": {
      const { index, value, count } = instruction;
      return count ? [index, value, count] : [index, value];
    }
    case "prefetch":
      return [instruction.index];
    case "atomic":
      return [instruction.index, instruction.value];
    case "if":
      return [instruction.condition];
    case "for":
      return [instruction.start, instruction.end, instruction.step];
    case "fragmentLoad":
    case "fragmentStore":
      return [instruction.index, instruction.stride];
    case "constant":
    case "builtin":
    case "scalar":
    case "get":
    case "break":
    case "barrier":
    case "fragmentClear":
    case "fragmentMultiplyAdd":
      return [];
  }
}

export function signatureOf({ operands, result }: Instruction<"operation">): Signature {
  return { operand: (operands.at(-1) ?? result).type.scalar, result: result.type.scalar };
}

/** What a backend must declare before a kernel's body. */
export interface Survey {
  readonly variables: ReadonlySet<Variable>;
  readonly fragments: ReadonlySet<Fragment>;
  readonly builtins: ReadonlySet<Builtin>;
  readonly usesF64: boolean;
  readonly maxLanes: number;
  readonly hasBarrier: boolean;
  readonly workgroupBytes: number;
}

export function survey(kernel: Kernel): Survey {
  const found = {
    variables: new Set<Variable>(),
    fragments: new Set<Fragment>(),
    builtins: new Set<Builtin>(),
    usesF64: [...kernel.buffers, ...kernel.workgroupArrays].some(({ element }) => element === "f64"),
    maxLanes: 1,
    hasBarrier: hasBarrier(kernel.body),
    // Each array is padded to 16 bytes, as WebGPU counts them.
    workgroupBytes: kernel.workgroupArrays.reduce(
      (bytes, { length, element }) => bytes + Math.ceil((length * elementBytes[element]) / 16) * 16,
      0,
    ),
  };
  walk(kernel.body, (instruction) => {
    if ("variable" in instruction) found.variables.add(instruction.variable);
    if ("fragment" in instruction) found.fragments.add(instruction.fragment);
    if (instruction.kind === "fragmentMultiplyAdd") {
      found.fragments.add(instruction.accumulator).add(instruction.a).add(instruction.b);
    }
    if (instruction.kind === "builtin") found.builtins.add(instruction.builtin);
    if ("result" in instruction) {
      found.usesF64 ||= instruction.result.type.scalar === "f64";
      found.maxLanes = Math.max(found.maxLanes, instruction.result.type.lanes);
    }
  });
  return found;
}
