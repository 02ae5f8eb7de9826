// The policy as it stood for one kernel at one call. Work that is issued later decides from this.

import { decide, type Applied, type Decision, type Candidates, type Candidate } from "./decision.js";
import { explainDecision, explainUselessGrant } from "./explanation.js";
import { GateError } from "./gate-error.js";
import type { Reporters } from "./reporters.js";
import type { SamebitVocabulary } from "./samebit.js";
import { holds, isGiven, type PolicyState } from "./state.js";
import { checkName, type GateOf, type GrantOf, type OptimisationOf, type Vocabulary } from "./vocabulary.js";

export interface Snapshot<V extends Vocabulary = SamebitVocabulary> {
  readonly kernel: string;
  /**
   * Snapshots with equal keys choose alike, in any process. The key leaves out the kernel's name and
   * the reasons, so rewording a reason keeps what was stored under it.
   */
  readonly key: string;
  /** Whether the grant is given and not revoked. */
  has(grant: GrantOf<V>): boolean;
  /** Who revoked a grant that the program gave. Undefined where it holds or was never given. */
  revokedBy(grant: GrantOf<V>): string | undefined;
  /** Picks the first way whose grants all hold, and explains the outcome. */
  decide<const W extends Candidate<GrantOf<V>>>(
    optimisation: OptimisationOf<V>,
    target: string,
    candidates: Candidates<W>,
  ): Decision<GrantOf<V>, W>;
  /** What `decide` would say, with no explanation: for weighing a candidate that may not run. */
  consider<const W extends Candidate<GrantOf<V>>>(
    optimisation: OptimisationOf<V>,
    candidates: Candidates<W>,
  ): Decision<GrantOf<V>, W>;
  /** As `decide`, where there is no fallback: a refusal is explained, then thrown as a `GateError`. */
  require<const W extends Candidate<GrantOf<V>>>(
    gate: GateOf<V>,
    target: string,
    candidates: Candidates<W>,
  ): Applied<GrantOf<V>, W>;
}

/** What all the snapshots of one policy share. */
export interface Owner {
  readonly vocabulary: Vocabulary;
  readonly reporters: Reporters;
}

export class FrozenSnapshot implements Snapshot<Vocabulary> {
  readonly kernel: string;
  readonly key: string;
  readonly #owner: Owner;
  readonly #state: PolicyState;

  constructor(owner: Owner, state: PolicyState) {
    const granted = owner.vocabulary.grants.filter((grant) => holds(state, grant));
    this.kernel = state.kernel;
    this.key = `granted=${granted.sort().join(",")};restricted=${[...state.restricted.keys()].sort().join(",")}`;
    this.#owner = owner;
    this.#state = state;
    Object.freeze(this);
  }

  static stateOf(snapshot: object, owner: Owner): PolicyState {
    if (#owner in snapshot && snapshot.#owner === owner) return snapshot.#state;
    throw new TypeError("A policy can fuse only its own snapshots");
  }

  has(grant: string): boolean {
    checkName("grant", grant, this.#owner.vocabulary.grants);
    return holds(this.#state, grant);
  }

  revokedBy(grant: string): string | undefined {
    checkName("grant", grant, this.#owner.vocabulary.grants);
    return isGiven(this.#state, grant) ? this.#state.restricted.get(grant) : undefined;
  }

  consider<W extends Candidate>(optimisation: string, candidates: Candidates<W>): Decision<string, W> {
    checkName("optimisation", optimisation, this.#owner.vocabulary.optimisations);
    return this.#choose(optimisation, candidates);
  }

  decide<W extends Candidate>(
    optimisation: string,
    target: string,
    candidates: Candidates<W>,
  ): Decision<string, W> {
    const decision = this.consider(optimisation, candidates);
    this.#explain(optimisation, target, decision);
    return decision;
  }

  require<W extends Candidate>(gate: string, target: string, candidates: Candidates<W>): Applied<string, W> {
    checkName("gate", gate, this.#owner.vocabulary.gates);
    const decision = this.#choose(gate, candidates);
    this.#explain(gate, target, decision);
    if (!decision.applied) throw new GateError(gate, this.kernel, target, decision);
    return decision;
  }

  #choose<W extends Candidate>(name: string, candidates: Candidates<W>): Decision<string, W> {
    for (const { needs = [] } of typeof candidates === "string" ? [] : candidates) {
      for (const grant of needs) checkName("grant", grant, this.#owner.vocabulary.grants);
    }
    return decide(this.#state, name, candidates);
  }

  #explain(optimisation: string, target: string, decision: Decision): void {
    const { reporters, vocabulary } = this.#owner;
    if (!reporters.any) return;
    reporters.report([
      ...this.#state.useless.map((useless) => explainUselessGrant(vocabulary.prefix, useless)),
      explainDecision(vocabulary.prefix, { kernel: this.kernel, target, optimisation }, decision),
    ]);
  }
}
