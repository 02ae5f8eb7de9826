// The decision order: disabled; not offered; first missing or revoked grant; applied.

import { holds, isGiven, type PolicyState } from "./state.js";

/** One way to carry out an optimisation. Add fields of your own: the decision hands the object back. */
export interface Candidate<G extends string = string> {
  /** The grants it needs, in the order to check them. With none it must be exact. */
  readonly needs?: readonly G[];
  /** Why it is exact. Shown only where it needs no grant. */
  readonly proof?: string;
  /** What it turns into. Shown only where it needs a grant. */
  readonly lowering?: string;
}

/** What a target can do: its ways, best first, or the text of why it has none. */
export type Candidates<W> = readonly W[] | string;

export type Basis<G extends string = string> =
  | { readonly basis: "exact" }
  | { readonly basis: "proof"; readonly proof: string }
  | {
      readonly basis: "granted";
      readonly grants: readonly G[];
      /** The program's distinct reasons for these grants, in the order granted, with `; ` between. */
      readonly reason: string;
      readonly lowering?: string;
    };

export type Applied<G extends string = string, W = Candidate<G>> = {
  readonly applied: true;
  readonly way: W;
} & Basis<G>;

export type Refused<G extends string = string> = { readonly applied: false; readonly why: string } & (
  | { readonly cause: "disabled"; readonly source: string }
  | { readonly cause: "not-offered" }
  | { readonly cause: "grant-missing"; readonly grant: G }
  | { readonly cause: "grant-revoked"; readonly grant: G; readonly source: string }
);

export type Decision<G extends string = string, W = Candidate<G>> = Applied<G, W> | Refused<G>;

export function decide<W extends Candidate>(
  state: PolicyState,
  optimisation: string,
  candidates: Candidates<W>,
): Decision<string, W> {
  const source = state.restricted.get(optimisation);
  if (source !== undefined)
    return { applied: false, cause: "disabled", source, why: `disabled by ${source}` };
  if (typeof candidates === "string") return notOffered(candidates);

  const lacking = (way: W): string[] => (way.needs ?? []).filter((grant) => !holds(state, grant));
  const way = candidates.find((one) => lacking(one).length === 0);
  if (way) return { applied: true, way, ...basisOf(state, way) };

  const [nearest] = candidates.map(lacking).sort((a, b) => distance(state, a) - distance(state, b));
  const grant = nearest?.[0];
  return grant === undefined ? notOffered("") : lacks(state, grant);
}

/**
 * Ranks refused ways, so that the refusal speaks of the one that the program came nearest to having.
 * A way that needs a grant which was never given and could not take effect is of no use to hear about.
 */
function distance(state: PolicyState, lacking: readonly string[]): number {
  const neverGiven = lacking.filter((grant) => !isGiven(state, grant));
  return neverGiven.some((grant) => state.restricted.has(grant))
    ? Number.MAX_SAFE_INTEGER
    : neverGiven.length;
}

function notOffered(why: string): Refused {
  return {
    applied: false,
    cause: "not-offered",
    why: why.trim() === "" ? "not offered on this target" : why,
  };
}

/** A restricted grant counts as revoked even if it was never given, since giving it would not help. */
function lacks({ restricted }: PolicyState, grant: string): Refused {
  const source = restricted.get(grant);
  return source === undefined
    ? { applied: false, cause: "grant-missing", grant, why: `grant-missing ${grant}` }
    : { applied: false, cause: "grant-revoked", grant, source, why: `grant-revoked ${grant} by ${source}` };
}

function basisOf({ given }: PolicyState, { needs = [], proof, lowering }: Candidate): Basis {
  if (needs.length === 0) return proof ? { basis: "proof", proof } : { basis: "exact" };
  const reasons = new Set(given.filter(({ grant }) => needs.includes(grant)).map(({ reason }) => reason));
  const grants = Object.freeze([...new Set(needs)]);
  return { basis: "granted", grants, reason: [...reasons].join("; "), ...(lowering ? { lowering } : {}) };
}
