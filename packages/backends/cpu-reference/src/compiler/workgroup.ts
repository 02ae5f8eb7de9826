// The code of one workgroup, which is a single invocation. The scratch memory holds its arrays.

import { elementBytes, survey, walk } from "@samebit/kernel/ir";
import type { Builtin, Kernel, KernelArray } from "@samebit/kernel/ir";
import { load, type Code, type NewLocal } from "../wasm/index.js";
import { compileBlock, type Context } from "./invocation.js";
import type { Place } from "./memory.js";
import { bufferOffsetBytes, scalarOffsetBytes } from "./parameters.js";
import { constantParts, item, Registers, scalarTypes } from "./registers.js";
import type { CompilerTarget } from "./target.js";
import { vectorSources } from "./vectors.js";

export interface Surroundings {
  readonly local: NewLocal;
  readonly parameters: Code;
  readonly scratch: Code;
  readonly workgroupId: readonly Code[];
}

export interface WorkgroupCode {
  /** Runs once before any number of workgroups. */
  readonly prologue: Code;
  readonly body: Code;
  readonly scratchBytes: number;
}

const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;

/** Binds the values that need no code where they are defined, and gives the loads that they need first. */
function bindInputs(kernel: Kernel, registers: Registers, around: Surroundings): Code {
  const builtinCode = (builtin: Builtin): Code => item(around.workgroupId, "xyz".indexOf(builtin.slice(-1)));
  const loads: Code[] = [];
  walk(kernel.body, (instruction) => {
    if (instruction.kind === "builtin")
      registers.alias(instruction.result, [builtinCode(instruction.builtin)]);
    else if (instruction.kind === "constant") {
      const { result, value } = instruction;
      registers.alias(result, constantParts(result.type, value));
      registers.constants.set(result.id, value);
      registers.splats.set(result.id, constantParts({ ...result.type, lanes: 1 }, value));
    } else if (instruction.kind === "scalar") {
      const { result, word } = instruction;
      const name = `${scalarTypes[result.type.scalar]}.load` as const;
      registers.pin(result);
      loads.push(registers.assign(result, [load(name, around.parameters, scalarOffsetBytes(kernel, word))]));
    }
  });
  return loads;
}

export function compileWorkgroup(
  kernel: Kernel,
  target: CompilerTarget,
  around: Surroundings,
): WorkgroupCode {
  const { local, parameters, scratch } = around;
  const registers = new Registers(local);
  for (const variable of survey(kernel).variables) registers.pin(variable);

  const places = new Map<number, Place>();
  const addresses = kernel.buffers.map(({ id }, binding) => {
    const base = local("i32");
    places.set(id, { base: base.get, offsetBytes: 0 });
    return base.set(load("i32.load", parameters, bufferOffsetBytes(binding)));
  });
  let arrayBytes = 0;
  for (const { id, length, element } of kernel.workgroupArrays) {
    places.set(id, { base: scratch, offsetBytes: arrayBytes });
    arrayBytes += roundUp(length * elementBytes[element], 16);
  }
  const placeOf = ({ id }: KernelArray): Place => {
    const place = places.get(id);
    if (!place) throw new RangeError("The kernel uses an array that it does not declare");
    return place;
  };

  const prologue = [addresses, bindInputs(kernel, registers, around)];
  const context: Context = { target, registers, placeOf, addresses: new Map(), sources: vectorSources([]) };
  return { prologue, body: compileBlock(context, kernel.body), scratchBytes: arrayBytes };
}
