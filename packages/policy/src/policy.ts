// The policy's mutable state. Grants and restrictions only accumulate; snapshots are cached between changes.

import { oneLine } from "./explanation.js";
import { Reporters, type Reporter } from "./reporters.js";
import type { SamebitVocabulary } from "./samebit.js";
import { FrozenSnapshot, type Owner, type Snapshot } from "./snapshot.js";
import { createState, fuseStates, type Given } from "./state.js";
import {
  adoptVocabulary,
  checkName,
  type GrantOf,
  type OptimisationOf,
  type Vocabulary,
} from "./vocabulary.js";

/** Grants for one call, each with its reason. */
export type CallGrants<V extends Vocabulary = SamebitVocabulary> = { readonly [G in GrantOf<V>]?: string };

type Restrictable<V extends Vocabulary> = GrantOf<V> | OptimisationOf<V>;

/** The part of a policy that a library hands to the program. */
export interface PolicyControls<V extends Vocabulary = SamebitVocabulary> {
  /** Accepts one departure in all later calls, or in those of one kernel. It cannot be taken back. */
  grant(grant: GrantOf<V>, options: { readonly reason: string; readonly kernel?: string }): void;
  /** Revokes grants and disables optimisations in all later calls, for good. Refusals name `source`. */
  restrict(names: Restrictable<V> | readonly Restrictable<V>[], options?: { readonly source?: string }): void;
  /** Sends each distinct explanation to the reporter. Returns the function that removes it. */
  addReporter(reporter: Reporter<V>): () => void;
}

export interface Policy<V extends Vocabulary = SamebitVocabulary> extends PolicyControls<V> {
  /** Whether any reporter listens. While one does, repeat `decide` even where its outcome is memoised. */
  readonly explaining: boolean;
  /** Rises with each new grant and restriction. */
  readonly revision: number;
  /** With no `grants`, this allocates nothing and gives the same object until the policy changes. */
  snapshot(kernel: string, grants?: CallGrants<V>): Snapshot<V>;
  /** For a kernel whose name the library made up. A grant on that name does not count. */
  snapshotGenerated(kernel: string, grants?: CallGrants<V>): Snapshot<V>;
  /** For one kernel made of several, named `p+c`. It has only the grants that all its members have. */
  fuse(members: readonly Snapshot<V>[]): Snapshot<V>;
}

/** A trie of fused snapshots, by their members. */
interface Fused {
  snapshot?: FrozenSnapshot;
  readonly longer: WeakMap<object, Fused>;
}

/** Bounds memory where kernel names are made up without end. */
const MAX_CACHED_SNAPSHOTS = 4096;

function checkText(what: string, text: unknown): string {
  if (typeof text === "string" && /[^\s\p{Cc}\p{Cf}]/u.test(text)) return text;
  throw new TypeError(`${what} that is not blank`);
}

export function createPolicy<const V extends Vocabulary>(vocabulary: V): Policy<V>;
export function createPolicy(names: Vocabulary): Policy<Vocabulary> {
  const vocabulary = adoptVocabulary(names);
  const owner: Owner = { vocabulary, reporters: new Reporters() };
  /** By kernel name; `undefined` holds the grants for every kernel. */
  const scopes = new Map<string | undefined, readonly Given[]>();
  const named = new Map<string, FrozenSnapshot>();
  const generated = new Map<string, FrozenSnapshot>();
  /** Replaced, never changed, because snapshots share it. */
  let restricted: ReadonlyMap<string, string> = new Map();
  let nextOrder = 0;
  let revision = 0;
  let fused: Fused = { longer: new WeakMap() };
  let fusedCount = 0;

  const givenTo = (kernel: string | undefined): readonly Given[] => scopes.get(kernel) ?? [];

  function give(grant: string, reason: unknown): Given {
    checkName("grant", grant, vocabulary.grants);
    return { grant, reason: checkText(`The grant ${grant} needs a reason`, reason), order: nextOrder++ };
  }

  function forgetSnapshots(kernel?: string): void {
    revision++;
    fused = { longer: new WeakMap() };
    for (const cache of [named, generated]) {
      if (kernel === undefined) cache.clear();
      else cache.delete(kernel);
    }
  }

  function build(kernel: string, isGenerated: boolean, forCall: readonly Given[]): FrozenSnapshot {
    const [counted, ignored] = isGenerated ? [[], givenTo(kernel)] : [givenTo(kernel), []];
    const given = [...givenTo(undefined), ...counted, ...forCall];
    return new FrozenSnapshot(owner, createState(kernel, given, restricted, ignored));
  }

  function callGrants(grants: CallGrants<Vocabulary>): Given[] {
    if (Object.prototype.toString.call(grants) !== "[object Object]") {
      throw new TypeError("A call's grants must be an object that maps each grant to its reason");
    }
    return Object.entries(grants).flatMap(([grant, reason]) =>
      reason === undefined ? [] : give(grant, reason),
    );
  }

  function take(
    kernel: string,
    isGenerated: boolean,
    grants: CallGrants<Vocabulary> | undefined,
  ): FrozenSnapshot {
    if (grants !== undefined) {
      const forCall = callGrants(grants);
      if (forCall.length > 0) return build(kernel, isGenerated, forCall);
    }
    const cache = isGenerated ? generated : named;
    let snapshot = cache.get(kernel);
    if (!snapshot) {
      if (cache.size >= MAX_CACHED_SNAPSHOTS) cache.clear();
      snapshot = build(kernel, isGenerated, []);
      cache.set(kernel, snapshot);
    }
    return snapshot;
  }

  return {
    grant(grant, options?: { readonly reason?: string; readonly kernel?: string }) {
      const given = give(grant, options?.reason);
      // A misspelt `kernel` would otherwise widen the grant to every kernel.
      for (const option of Object.keys(options ?? {})) checkName("option", option, ["reason", "kernel"]);
      const kernel = options?.kernel;
      if (kernel !== undefined) checkText(`The grant ${grant} needs a kernel name`, kernel);
      if (givenTo(kernel).some((one) => one.grant === grant && one.reason === given.reason)) return;
      scopes.set(kernel, [...givenTo(kernel), given]);
      forgetSnapshots(kernel);
    },
    restrict(restrictions, { source = "the program" } = {}) {
      const list = [restrictions].flat();
      const by = oneLine(checkText("A restriction needs a source", source));
      for (const name of list) {
        if (vocabulary.gates.includes(name)) throw new TypeError(`${name} is a gate, and cannot be disabled`);
        checkName("optimisation or grant", name, [...vocabulary.optimisations, ...vocabulary.grants]);
      }
      const added = list.filter((name) => !restricted.has(name));
      if (added.length === 0) return;
      restricted = new Map([...restricted, ...added.map((name) => [name, by] as const)]);
      forgetSnapshots();
    },
    addReporter: (reporter) => owner.reporters.add(reporter),
    get explaining() {
      return owner.reporters.any;
    },
    get revision() {
      return revision;
    },
    snapshot: (kernel, grants) => take(kernel, false, grants),
    snapshotGenerated: (kernel, grants) => take(kernel, true, grants),
    fuse(members) {
      const states = members.map((member) => FrozenSnapshot.stateOf(member, owner));
      const [first] = members;
      if (!first) throw new TypeError("Fusing needs at least one snapshot");
      if (members.length === 1) return first;
      if (fusedCount > MAX_CACHED_SNAPSHOTS) [fused, fusedCount] = [{ longer: new WeakMap() }, 0];
      let node = fused;
      for (const member of members) {
        let next = node.longer.get(member);
        if (!next) node.longer.set(member, (next = { longer: new WeakMap() }));
        node = next;
      }
      if (!node.snapshot) fusedCount++;
      return (node.snapshot ??= new FrozenSnapshot(owner, fuseStates(states, givenTo)));
    },
  };
}
