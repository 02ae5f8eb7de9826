// Puts a shape class's candidates in the order that tuning found.

import type { MatmulCandidate, MatmulShapeClass } from "@samebit/generators";
import type { Grant, Snapshot } from "@samebit/policy";
import type { TuningTable } from "./tuning-table.js";

export const isAllowed = ({ grants }: MatmulCandidate, policy: Snapshot): boolean =>
  grants.every((grant) => policy.has(grant as Grant));

export const isPlain = ({ grants, matrixUnits }: MatmulCandidate): boolean =>
  grants.length === 0 && !matrixUnits;

/** The part of a policy that findings depend on, so that an unrelated grant loses none. */
export function tuningKey(candidates: readonly MatmulCandidate[], policy: Snapshot): string {
  const relevant = new Set(["fast-math", ...candidates.flatMap(({ grants }) => grants)] as Grant[]);
  return `granted=${[...relevant]
    .filter((grant) => policy.has(grant))
    .sort()
    .join()};restricted=`;
}

export function tunedOrder(
  candidates: readonly MatmulCandidate[],
  table: TuningTable,
  policy: Snapshot,
  { key }: MatmulShapeClass,
): readonly MatmulCandidate[] {
  const finding = table.find(tuningKey(candidates, policy), key);
  const shipped = table.shippedWinner(key);
  const { ranking, wrong } = finding ?? { ranking: shipped === undefined ? [] : [shipped], wrong: [] };
  const sound = candidates.filter(({ name }) => !wrong.includes(name));
  const ranked = ranking.flatMap((winner) => sound.filter(({ name }) => name === winner));
  if (!ranked.some(isPlain)) return candidates;

  // Matrix units that were never timed keep their lead, so that a refusal still names the missing grant.
  const untimed = sound
    .slice(0, sound.findIndex(isPlain))
    .filter((candidate) => !finding || !isAllowed(candidate, policy));
  return [...new Set([...untimed, ...ranked, ...sound])];
}
