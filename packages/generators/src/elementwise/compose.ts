// Joins element programs into one that keeps every rounding they would make apart.

import { narrow, widen, type Expr } from "@samebit/kernel/internal";
import type { ElementType } from "@samebit/kernel/ir";
import type { ElementProgram } from "./program.js";

export interface Composition {
  readonly inputs: readonly ElementType[];
  /** A source numbers a value: the inputs come first, then each member's outputs in turn. */
  readonly members: readonly { readonly program: ElementProgram; readonly sources: readonly number[] }[];
  readonly outputs: readonly number[];
  /** One member's product may fuse with another's sum. It needs the `cross-kernel-contraction` grant. */
  readonly contract?: boolean | undefined;
}

function at<T>(values: readonly T[], source: number): T {
  const value = values[source];
  if (value === undefined) throw new RangeError(`A composition has no value ${source}`);
  return value;
}

/** The whole takes its members' arguments, in order. */
export function composePrograms({ inputs, members, outputs, contract }: Composition): ElementProgram {
  const types = [...inputs, ...members.flatMap(({ program }) => program.outputs)];
  const calls = members.map(({ program, sources }) => `${program.key}(${sources.join()})`);
  return {
    key: `[${inputs.join()};${calls.join(";")};${outputs.join()}${contract ? ";contract" : ""}]`,
    inputs,
    arguments: members.flatMap(({ program }) => program.arguments),
    outputs: outputs.map((source) => at(types, source)),
    usesIndex: members.some(({ program }) => program.usesIndex),
    emit(k, given) {
      const exact: Expr[] = [...given.inputs];
      const stored: Expr[] = [...given.inputs];
      const remaining = [...given.arguments];
      for (const { program, sources } of members) {
        const results = program.emit(k, {
          inputs: sources.map((source) => at(stored, source)),
          arguments: remaining.splice(0, program.arguments.length),
          index: given.index,
        });
        for (const [output, result] of results.entries()) {
          const type = at(program.outputs, output);
          const spread = result.splat(given.index.lanes);
          exact.push(spread);
          stored.push(type === "bool" ? spread : widen(narrow(spread, type), type));
          if (contract) k.emitter.contractible.add(spread.value);
        }
      }
      return outputs.map((source) => at(exact, source));
    },
  };
}
