// A memory operand whose registers are not yet known.

import type { Virtual } from "../../compiler/code.js";
import { memory, RBP, type Memory } from "../assembler/index.js";
import type { Place } from "../output.js";

export interface Address {
  /** The scratch memory, when left out. */
  readonly base: Virtual | undefined;
  readonly index: Virtual | undefined;
  readonly scale: 1 | 2 | 4 | 8;
  readonly displacement: number;
}

export const displaced = (address: Address, bytes: number): Address => ({
  ...address,
  displacement: address.displacement + bytes,
});

/** These are an operation's last inputs, and their places go to `operandAt`. */
export const registersIn = ({ base, index }: Address): Virtual[] => [base, index].filter((one) => !!one);

export function operandAt(
  { base, index, scale, displacement }: Address,
  first: Place,
  second: Place,
): Memory {
  const scaled = index && { index: (base ? second : first) as number, scale };
  return memory(base ? (first as number) : RBP, displacement, scaled);
}
