// Turns one launch into a flat list of closures, and runs it in slices so that the caller can pause.

import type { Block, Instruction, Kernel, Size3 } from "@samebit/kernel/ir";
import { atomicStep, transferStep } from "./accesses.js";
import { appendFor, appendIf, breakStep } from "./control.js";
import { Fragments } from "./fragments.js";
import { Machine, type Step } from "./machine.js";
import { Memory, type CheckedBytes } from "./memory.js";
import { builtinSteps, copyStep, fill, operationStep } from "./values.js";

export interface Arguments {
  readonly buffers: readonly CheckedBytes[];
  readonly scalars: Uint32Array;
  readonly grid: Size3;
}

/** Steps, counted once for each invocation. It is about a millisecond. */
const SLICE_WORK = 1 << 15;

function buildSteps(machine: Machine, memory: Memory, words: Uint32Array): Step[] {
  const fragments = new Fragments(machine);
  const count = machine.everyone.length;
  const { buffer } = Uint32Array.from(words);
  const scalars = { u32: words, i32: new Int32Array(buffer), f32: new Float32Array(buffer) };
  const steps: Step[] = [
    () => {
      machine.active = machine.everyone;
      memory.startWorkgroup();
      fragments.startWorkgroup();
    },
  ];

  function barrierStep({ buffers, site }: Instruction<"barrier">): Step {
    return () => {
      const { active } = machine;
      if (active.length === count) memory.barrier(buffers);
      else if (active.length > 0) {
        const absent = machine.everyone.findIndex((invocation) => active[invocation] !== invocation);
        machine.fault(`${machine.describe(absent)} misses a barrier that others reach`, site);
      }
    };
  }

  function stepsOf(instruction: Exclude<Instruction, Instruction<"if" | "for">>, left: Uint8Array): Step[] {
    const slot = machine.slot.bind(machine);
    switch (instruction.kind) {
      case "constant":
        fill(machine, instruction.result, instruction.value);
        return [];
      case "scalar": {
        const { word, result } = instruction;
        const value = scalars[machine.kernel.scalars[word]?.type ?? "u32"][word];
        fill(machine, result, value ?? machine.fault(`its launch has no scalar word ${word}`));
        return [];
      }
      case "builtin":
        return builtinSteps(machine, instruction.result, instruction.builtin);
      case "operation":
        return [operationStep(machine, instruction)];
      case "get":
        return [
          copyStep(
            machine,
            slot(instruction.result),
            slot(instruction.variable),
            instruction.result.type.lanes,
          ),
        ];
      case "set":
        return [
          copyStep(
            machine,
            slot(instruction.variable),
            slot(instruction.value),
            instruction.value.type.lanes,
          ),
        ];
      case "lane":
        return [
          copyStep(machine, slot(instruction.result), slot(instruction.vector) + instruction.lane * count, 1),
        ];
      case "vector":
        return instruction.lanes.map((lane, at) =>
          copyStep(machine, slot(instruction.result) + at * count, slot(lane), 1),
        );
      case "load":
      case "store":
        return [transferStep(machine, instruction, memory.port(instruction))];
      case "atomic":
        return [atomicStep(machine, instruction, memory.port(instruction))];
      case "prefetch":
        return [];
      case "break":
        return [breakStep(machine, left)];
      case "barrier":
        return [barrierStep(instruction)];
      case "fragmentClear":
        return [fragments.clearStep(instruction)];
      case "fragmentLoad":
      case "fragmentStore":
        return [fragments.transferStep(instruction, memory.port(instruction))];
      case "fragmentMultiplyAdd":
        return [fragments.multiplyAddStep(instruction)];
    }
  }

  function append(block: Block, left: Uint8Array): void {
    for (const instruction of block) {
      if (instruction.kind === "if") appendIf(machine, steps, instruction, left, append);
      else if (instruction.kind === "for") appendFor(machine, steps, instruction, append);
      else steps.push(...stepsOf(instruction, left));
    }
  }

  append(machine.kernel.body, new Uint8Array(count));
  return steps;
}

/** Gives a function that runs the launch a little further, and says whether it is done. */
export function startLaunch(kernel: Kernel, { buffers, scalars, grid }: Arguments): () => boolean {
  const machine = new Machine(kernel, grid);
  const steps = buildSteps(machine, new Memory(machine, buffers), scalars);
  const workgroups = grid[0] * grid[1] * grid[2];
  let next = 0;
  return () => {
    for (let work = 0; work < SLICE_WORK; work += 1 + machine.active.length) {
      const step = steps[next];
      if (step) next = step() ?? next + 1;
      else if (++machine.workgroup < workgroups) next = 0;
      else return true;
    }
    return false;
  };
}
