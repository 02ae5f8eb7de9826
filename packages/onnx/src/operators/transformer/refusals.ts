// onnxruntime's operators gain inputs and attributes without a new version, so what is not known is refused.

import { quoted } from "../../errors.js";
import type { Operator } from "../operator.js";

export interface Supported {
  /** How many there may be. */
  readonly inputs: number;
  /** Positions among those that must be left out, each with its name. */
  readonly without?: Readonly<Record<number, string>>;
  readonly attributes: readonly string[];
  /** Those that may be given only as their defaults. */
  readonly defaults?: Readonly<Record<string, number | string>>;
}

export function refuseAllBut({
  inputs,
  without = {},
  attributes,
  defaults = {},
}: Supported): NonNullable<Operator["refuse"]> {
  const fixed = new Map<string, unknown>(Object.entries(defaults));
  return (node) => {
    const input = node.inputs.findIndex((name, at) => name && (at >= inputs || at in without));
    if (input >= 0) return `with the input ${without[input] ?? input}`;
    const [name] =
      [...node.attributes.entries].find(
        ([name, { value }]) => !attributes.includes(name) && !(fixed.has(name) && fixed.get(name) === value),
      ) ?? [];
    return name === undefined ? undefined : `with the attribute ${quoted(name)}`;
  };
}
