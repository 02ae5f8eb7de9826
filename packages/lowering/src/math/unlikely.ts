// A slow path that costs only its test where no lane needs it.

import { KernelBuilder, type Expr } from "@samebit/kernel/internal";
import type { ScalarType } from "@samebit/kernel/ir";
import type { Flag } from "./wide.js";

/** Runs `emit` if the condition holds in any lane. */
export function ifAny(condition: Flag, emit: () => void): void {
  const lanes = Array.from({ length: condition.lanes }, (_, lane) => condition.lane(lane));
  new KernelBuilder(condition.emitter).if(
    lanes.reduce((any, lane) => any.or(lane)),
    emit,
  );
}

/** `condition ? rare() : usual`, lane by lane. */
export function selectUnlikely<T extends ScalarType>(
  condition: Flag,
  usual: Expr<T>,
  rare: () => Expr<T>,
): Expr<T> {
  const result = new KernelBuilder(usual.emitter).variable(usual);
  ifAny(condition, () => result.set(condition.select(rare(), usual)));
  return result.get();
}
