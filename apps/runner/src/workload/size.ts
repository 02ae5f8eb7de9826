// Aliases and sweeps make much of little text. What they would come to is bounded before anything is made.

import type { Source } from "./source.js";
import { isInlineValues, PATH_VARIABLE, variableIn, type Sweep } from "./sweep.js";
import { MAX_DEPTH, type Path } from "./yaml.js";

const MAX_MEBIBYTES = 16;
const LIMIT = `larger than the limit of ${MAX_MEBIBYTES} MiB`;

/** About the bytes of its shortest text, without what it contains. */
const ownSize = (value: unknown): number => (typeof value === "string" ? value.length + 1 : 2);

/**
 * Whether the data fits the limit with each alias and variable written out. The walk ends at the limit, so
 * it is short for any text. `weightOf` says how many times the thing at a path is made.
 */
function fits(
  source: Source,
  spentBytes: number,
  variableSizes: ReadonlyMap<string, number>,
  weightOf: (path: Path, outer: number) => number,
): boolean {
  let leftBytes = MAX_MEBIBYTES * 2 ** 20 - spentBytes;
  const path: PropertyKey[] = [];

  function sizeOfText(text: string): number {
    if (!text.includes("$")) return ownSize(text);
    const names = [variableIn(text), ...Array.from(text.matchAll(PATH_VARIABLE), ([, name]) => name)];
    return names.reduce((sum, name = "") => sum + (variableSizes.get(name) ?? 0), ownSize(text));
  }

  function visitChild(key: string | number, value: unknown, weight: number): boolean {
    if (typeof key === "string") leftBytes -= weight * ownSize(key);
    path.push(key);
    const within = visit(value, weightOf(path, weight));
    path.pop();
    return within;
  }

  function visit(value: unknown, weight: number): boolean {
    if (path.length > MAX_DEPTH)
      throw source.failure(path.slice(0, 3), `an alias holds itself, or nests more than ${MAX_DEPTH} deep`);
    leftBytes -= weight * (typeof value === "string" ? sizeOfText(value) : ownSize(value));
    if (leftBytes < 0) return false;
    if (Array.isArray(value)) return value.every((item, at) => visitChild(at, item, weight));
    if (typeof value !== "object" || value === null) return true;
    return Object.entries(value).every(([key, item]) => visitChild(key, item, weight));
  }

  return visit(source.data, weightOf(path, 1));
}

/** Until this has passed, the data may be endless. */
export function checkAliases(source: Source): void {
  if (!fits(source, 0, new Map(), () => 1))
    throw source.failure([], `with its aliases written out, the workload is ${LIMIT}`);
}

/** Each case has its own label, inputs, steps and outputs. All share the lists of values. */
export function checkSweep(source: Source, sweep: Sweep, caseCount: number): void {
  const sizes = new Map<string, number>();
  let labelBytes = 0;
  for (const [name, values] of Object.entries(sweep)) {
    const largest = Math.max(...values.map((value) => ownSize(String(value))));
    sizes.set(name, largest);
    labelBytes += ownSize(name) + largest;
  }
  const weightOf = (path: Path, outer: number): number => {
    if (path.length === 0) return caseCount;
    return path[0] === "sweep" || isInlineValues(path) ? 1 : outer;
  };
  if (sizes.size > 0 && !fits(source, labelBytes * caseCount, sizes, weightOf))
    throw source.failure(["sweep"], `with its ${caseCount} cases written out, the workload is ${LIMIT}`);
}
