// The code of one invocation: a block of the IR with no barrier, instruction by instruction.

import { inputsOf, walk } from "@samebit/kernel/ir";
import type { Block, Instruction, KernelArray, Value } from "@samebit/kernel/ir";
import { block, br, forRange, when, type Code, type Label } from "../wasm/index.js";
import { compileOperation } from "./arithmetic.js";
import { withPointers } from "./induction.js";
import { addressOf, compileAtomic, compileBroadcast, compileLoad, compileStore } from "./memory.js";
import type { Access, Place } from "./memory.js";
import { item, type Registers } from "./registers.js";
import type { CompilerTarget } from "./target.js";
import { compileLaneTest, compileVector, vectorSources, type VectorSources } from "./vectors.js";

export interface Context {
  readonly target: CompilerTarget;
  readonly registers: Registers;
  readonly placeOf: (array: KernelArray) => Place;
  /** Of the accesses that the innermost loop keeps pointers to. */
  readonly addresses: ReadonlyMap<Access, Place>;
  /** Of the block in hand. */
  readonly sources: VectorSources;
}

/** For each instruction of a block, the block's own values that nothing after it reads. */
function deaths(instructions: Block, { extractions, tests }: VectorSources): Value[][] {
  const lastUse = new Map<Value, number>();
  for (const [at, instruction] of instructions.entries()) {
    if ("result" in instruction) lastUse.set(instruction.result, at);
    if (instruction.kind === "for") lastUse.set(instruction.index, at);
    for (const lane of instruction.kind === "vector" ? instruction.lanes : []) {
      const shuffled = extractions.get(lane)?.vector;
      if (shuffled && lastUse.has(shuffled)) lastUse.set(shuffled, at);
    }
    const tested = "result" in instruction ? tests.get(instruction.result)?.mask : undefined;
    if (tested && lastUse.has(tested)) lastUse.set(tested, at);
    walk([instruction], (nested) => {
      for (const value of inputsOf(nested)) if (lastUse.has(value)) lastUse.set(value, at);
    });
  }
  const dying = instructions.map((): Value[] => []);
  for (const [value, at] of lastUse) item(dying, at).push(value);
  return dying;
}

/** `exit` leaves the innermost loop around the block. */
export function compileBlock(outer: Context, instructions: Block, exit?: Label): Code {
  const context = { ...outer, sources: vectorSources(instructions) };
  const dying = deaths(instructions, context.sources);
  return instructions.map((instruction, at) => {
    const code = compileInstruction(context, instruction, exit);
    for (const value of item(dying, at)) context.registers.release(value);
    return code;
  });
}

function compileInstruction(context: Context, instruction: Instruction, exit?: Label): Code {
  const { registers, target, placeOf, addresses, sources } = context;
  const locate = (access: Access): Place =>
    addresses.get(access) ?? addressOf(access, placeOf(access.array), registers);
  switch (instruction.kind) {
    case "constant":
    case "builtin":
    case "scalar":
      // They are bound before the body.
      return [];
    case "operation": {
      const test = sources.tests.get(instruction.result);
      if (test) return registers.assign(instruction.result, [compileLaneTest(test, registers)]);
      return compileOperation(instruction, registers, target.fusedMultiplyAdd);
    }
    case "get":
      return registers.assign(instruction.result, registers.parts(instruction.variable));
    case "set":
      return registers.assign(instruction.variable, registers.parts(instruction.value));
    case "lane":
      return registers.assign(instruction.result, [registers.lane(instruction.vector, instruction.lane)]);
    case "vector":
      return compileVector(instruction, sources, registers);
    case "load": {
      const compile = sources.broadcasts.has(instruction.result) ? compileBroadcast : compileLoad;
      return compile(instruction, locate(instruction), registers);
    }
    case "store":
      return compileStore(instruction, locate(instruction), registers);
    case "atomic": {
      const contended = target.sharedMemory && instruction.array.space === "buffer";
      return compileAtomic(instruction, locate(instruction), registers, contended);
    }
    case "if": {
      const { condition, then, otherwise } = instruction;
      const [yes, no] = [compileBlock(context, then, exit), compileBlock(context, otherwise, exit)];
      return when(registers.part(condition), yes, otherwise.length > 0 ? no : undefined);
    }
    case "for": {
      const { start, end, step, body } = instruction;
      const index = item(registers.define(instruction.index), 0);
      const bounds = [registers.part(start), registers.part(end), registers.part(step)] as const;
      return block((leave) => {
        const loop = withPointers(instruction, registers, placeOf, (pointers) =>
          compileBlock({ ...context, addresses: pointers }, body, leave),
        );
        return [loop.before, forRange(index, ...bounds, loop.body)];
      });
    }
    case "prefetch":
      return [];
    case "break":
      if (!exit) throw new TypeError("The kernel has a break outside any loop");
      return br(exit);
    case "barrier":
    case "fragmentClear":
    case "fragmentLoad":
    case "fragmentStore":
    case "fragmentMultiplyAdd":
      throw new TypeError(`A serialised kernel cannot have a ${instruction.kind}`);
  }
}
