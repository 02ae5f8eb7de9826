// The code of one workgroup. The scratch memory holds its arrays, and after them one record for each
// invocation, of the values that cross a barrier.

import { elementBytes, survey, walk } from "@samebit/kernel/ir";
import type { Builtin, Kernel, KernelArray, Value } from "@samebit/kernel/ir";
import { forRange, i32, load, op, store, type Code, type Local, type NewLocal } from "../wasm/index.js";
import { compileBlock, compileInstruction, type BlockCompiler, type Context } from "./invocation.js";
import type { Place } from "./memory.js";
import { bufferOffsetBytes, scalarOffsetBytes } from "./parameters.js";
import { constantParts, item, Registers, scalarTypes, times } from "./registers.js";
import { schedule, type Segment } from "./segments.js";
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

const TYPE_BYTES = { i32: 4, f32: 4, i64: 8, f64: 8, v128: 16 } as const;
const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;

/** Binds the values that need no code where they are defined, and gives the loads that they need first. */
function bindInputs(
  kernel: Kernel,
  registers: Registers,
  around: Surroundings,
  localId: readonly Local[],
): Code {
  const builtinCode = (builtin: Builtin): Code => {
    if (builtin === "subgroupId") throw new TypeError("The CPU compiler does not offer subgroups");
    const axis = "xyz".indexOf(builtin.slice(-1));
    return builtin.startsWith("localId") ? item(localId, axis).get : item(around.workgroupId, axis);
  };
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

/** Gives the code for a kernel of many invocations, and the bytes that their records take. */
function compileSegments(
  kernel: Kernel,
  context: Context,
  { local, scratch }: Surroundings,
  localId: readonly Local[],
  startBytes: number,
): [Code, number] {
  const { registers } = context;
  const { stages, common, carried } = schedule(kernel.body);
  for (const value of common) registers.pin(value);

  let usedBytes = 0;
  const slots = [...carried].flatMap((value) =>
    registers.pin(value).map((part) => {
      const offsetBytes = roundUp(usedBytes, TYPE_BYTES[part.type]);
      usedBytes = offsetBytes + TYPE_BYTES[part.type];
      return { value, part, offsetBytes: startBytes + offsetBytes };
    }),
  );
  const recordBytes = roundUp(usedBytes, 16);
  const record = local("i32");

  function compileSegment({ instructions, needs, maySet, sets }: Segment): Code {
    // What is set on some paths only is stored on all, so it is loaded first.
    const isLoaded = (value: Value): boolean => needs.has(value) || (maySet.has(value) && !sets.has(value));
    const invocation: Code = [
      slots
        .filter(({ value }) => isLoaded(value))
        .map(({ part, offsetBytes }) => part.set(load(`${part.type}.load`, record.get, offsetBytes))),
      compileBlock(context, instructions),
      slots
        .filter(({ value }) => maySet.has(value))
        .map(({ part, offsetBytes }) => store(`${part.type}.store`, record.get, part.get, offsetBytes)),
      recordBytes > 0 ? record.set(op("i32.add", record.get, i32(recordBytes))) : [],
    ];
    // Wide forms are not carried, and now hold the last invocation's lanes.
    for (const { id } of maySet) registers.wideForms.delete(id);
    const loops = kernel.workgroupSize.reduce<Code>(
      (inner, size, axis) =>
        size > 1 ? forRange(item(localId, axis), i32(0), i32(size), i32(1), inner) : inner,
      invocation,
    );
    return [recordBytes > 0 ? record.set(scratch) : [], loops];
  }

  const compileStages: BlockCompiler = (_, block, exit) =>
    (stages.get(block) ?? []).map((stage) =>
      stage.kind === "segment"
        ? compileSegment(stage)
        : compileInstruction(context, stage, compileStages, exit),
    );
  const [x, y, z] = kernel.workgroupSize;
  return [compileStages(context, kernel.body), recordBytes * x * y * z];
}

export function compileWorkgroup(
  kernel: Kernel,
  target: CompilerTarget,
  around: Surroundings,
): WorkgroupCode {
  const { local, parameters, scratch } = around;
  const registers = new Registers(local);
  for (const variable of survey(kernel).variables) registers.pin(variable);
  const localId = times(3, () => local("i32"));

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

  const prologue = [addresses, bindInputs(kernel, registers, around, localId)];
  const context: Context = { target, registers, placeOf, addresses: new Map(), sources: vectorSources([]) };
  const [body, recordsBytes] = kernel.workgroupSize.every((size) => size === 1)
    ? [compileBlock(context, kernel.body), 0]
    : compileSegments(kernel, context, around, localId, arrayBytes);
  return { prologue, body, scratchBytes: arrayBytes + recordsBytes };
}
