// The steps that load, store and update elements.

import { operations, type Instruction } from "@samebit/kernel/ir";
import type { Machine, Step } from "./machine.js";
import type { Port } from "./memory.js";

export function transferStep(machine: Machine, access: Instruction<"load" | "store">, port: Port): Step {
  const { registers } = machine;
  const loads = access.kind === "load";
  const value = loads ? access.result : access.value;
  const [indices, values] = [machine.slot(access.index), machine.slot(value)];
  const { lanes } = value.type;
  const { aligned } = access;
  const counts = access.count && machine.slot(access.count);
  const invocations = machine.everyone.length;
  return () => {
    for (const invocation of machine.active) {
      const index = registers[indices + invocation] ?? 0;
      if (aligned && index % lanes !== 0) {
        port.fault("broken promise of alignment", index, invocation, ` as a vector of ${lanes}`);
      }
      const count = counts === undefined ? lanes : (registers[counts + invocation] ?? 0);
      for (let lane = 0, at = values + invocation; lane < lanes; lane++, at += invocations) {
        if (loads) registers[at] = lane < count ? port.read(index + lane, invocation) : 0;
        else if (lane < count) port.write(index + lane, invocation, registers[at] ?? 0);
      }
    }
  };
}

export function atomicStep(machine: Machine, access: Instruction<"atomic">, port: Port): Step {
  const { registers } = machine;
  const { operation, result } = access;
  const [indices, values, results] = [
    machine.slot(access.index),
    machine.slot(access.value),
    machine.slot(result),
  ];
  const type = result.type.scalar;
  const combine =
    operation === "exchange" ? undefined : operations[operation].meaning({ operand: type, result: type });
  return () => {
    for (const invocation of machine.active) {
      const index = registers[indices + invocation] ?? 0;
      const value = registers[values + invocation] ?? 0;
      const earlier = port.read(index, invocation);
      port.write(index, invocation, combine ? combine(earlier, value, 0) : value);
      registers[results + invocation] = earlier;
    }
  };
}
