// Explanations as typed events, and the grammar of their lines. No text can break a line or shift a field.

import type { Basis, Decision, Refused } from "./decision.js";
import type { UselessGrant } from "./state.js";
import type { SamebitVocabulary } from "./samebit.js";
import type { GateOf, GrantOf, OptimisationOf, Vocabulary } from "./vocabulary.js";

export type Explanation<V extends Vocabulary = SamebitVocabulary> = {
  /** As the caller wrote it; only `line` is made safe to split. */
  readonly kernel: string;
  /** The whole line, without a line end. */
  readonly line: string;
} & (
  | ({
      readonly kind: "decision";
      readonly target: string;
      readonly optimisation: OptimisationOf<V> | GateOf<V>;
    } & (({ readonly applied: true } & Basis<GrantOf<V>>) | Refused<GrantOf<V>>))
  | { readonly kind: "useless-grant"; readonly cause: UselessGrant["cause"]; readonly grant: GrantOf<V> }
);

/** Control characters, line separators, and the marks that reorder text on a terminal. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

export function oneLine(text: string): string {
  return text.replace(UNPRINTABLE, " ");
}

function field(text: string): string {
  return oneLine(text).replace(/\s/g, "_") || "_";
}

function quoted(text: string): string {
  return `"${oneLine(text).replace(/["\\]/g, "\\$&")}"`;
}

function outcome(decision: Decision): string {
  if (!decision.applied) return `refused ${oneLine(decision.why)}`;
  switch (decision.basis) {
    case "exact":
      return "applied exact";
    case "proof":
      return `applied proof=${oneLine(decision.proof)}`;
    case "granted": {
      const lowering = decision.lowering === undefined ? "" : ` lowering=${quoted(decision.lowering)}`;
      return `applied granted=${decision.grants.join(",")} reason=${quoted(decision.reason)}${lowering}`;
    }
  }
}

export function explainDecision(
  prefix: string,
  subject: { readonly kernel: string; readonly target: string; readonly optimisation: string },
  decision: Decision,
): Explanation<Vocabulary> {
  const line = `${prefix} ${field(subject.kernel)} ${field(subject.target)} ${subject.optimisation} ${outcome(decision)}`;
  const explanation = { kind: "decision" as const, ...subject, ...decision, line };
  // The way is the library's own object, and no business of a reporter's.
  Reflect.deleteProperty(explanation, "way");
  return Object.freeze(explanation);
}

export function explainUselessGrant(prefix: string, useless: UselessGrant): Explanation<Vocabulary> {
  const line = `${prefix} ${field(useless.kernel)} - policy refused ${useless.cause} ${useless.grant}`;
  return Object.freeze({ kind: "useless-grant", ...useless, line });
}
