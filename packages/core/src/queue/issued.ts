// A unit as it was issued, which is what a failure that is learnt later has to follow.

import type { Storage } from "../memory/storage.js";
import type { Operand, Unit } from "./task.js";

export interface Issued {
  readonly unit: Unit;
  readonly order: number;
  /** The kept workspaces that it relies on, and those that it fills. */
  readonly reused: Storage[];
  readonly filled: Storage[];
}

/** Marks all that the unit writes as undefined. */
export function spoil({ unit, order, filled }: Issued, failure: Error): void {
  for (const { storage } of unit.outputs) storage.fail(failure, order);
  for (const workspace of filled) workspace.fail(failure, order);
}

function failureAmong(operands: readonly Operand[], order: number): Error | undefined {
  let failure: Error | undefined;
  for (const { storage } of operands) failure ??= storage.failureAt(order);
  return failure;
}

/**
 * Passes the failures of a unit's inputs to the results that depend on them, and tells whether that leaves it
 * nothing to compute. A fused unit goes member by member, so fusion spoils no result that would be good without it.
 */
export function inheritFailures(issued: Issued): boolean {
  const { unit, order, reused, filled } = issued;
  for (const workspace of reused) {
    const failure = workspace.failureAt(order);
    if (!failure) continue;
    spoil(issued, failure);
    return true;
  }
  const first = failureAmong(unit.inputs, order - 1);
  if (!first) return false;

  const spoiled = new Map<Storage, Error>();
  for (const { inputs, outputs } of unit.members) {
    const failure =
      inputs.map(({ storage }) => spoiled.get(storage)).find(Boolean) ?? failureAmong(inputs, order - 1);
    if (failure) for (const { storage } of outputs) spoiled.set(storage, failure);
  }
  for (const [storage, failure] of spoiled) storage.fail(failure, order);
  for (const workspace of filled) workspace.fail(first, order);
  return unit.outputs.every(({ storage }) => spoiled.has(storage));
}
