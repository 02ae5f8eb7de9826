// Ranks the candidates for one product. Each is checked, then timed; the fastest few are then timed again in turns.

import type { MatmulCandidate } from "@samebit/generators";
import { DeviceError } from "@samebit/plugin-api";
import { messageOf } from "../errors.js";
import type { CallOptions } from "../operations/call.js";
import type { Runtime } from "../tensor/tensor.js";
import { TrialProduct } from "./trial-product.js";
import type { Product } from "./products.js";

export type TuneTrial = { readonly variant: string; readonly matrixUnits: boolean } & (
  | { readonly outcome: "timed"; readonly timeMs: number }
  /** Right, but so slow on a shortened product that the whole one was not tried. */
  | { readonly outcome: "slow" }
  | { readonly outcome: "wrong" }
  | { readonly outcome: "failed"; readonly reason: string }
);

export interface Search {
  readonly runtime: Runtime;
  readonly options: CallOptions;
  readonly signal: AbortSignal | undefined;
  /** Called before a candidate's first run. */
  readonly begin: (candidate: MatmulCandidate, index: number) => void;
}

/** From this many multiply-adds, a candidate first runs with a sixteenth of K: a naive one could take minutes. */
const SHORTENED_FROM = 2 ** 28;
const HOPELESS_RATIO = 4;
const [FINALISTS, FINAL_ROUNDS, FINAL_RATIO] = [4, 5, 1.5];
/** A gain of less than this over the default is taken for noise. */
const LEAST_GAIN = 1.03;

const labelOf = ({ name, matrixUnits }: MatmulCandidate): Pick<TuneTrial, "variant" | "matrixUnits"> => ({
  variant: name,
  matrixUnits,
});

async function attempt(trial: TrialProduct, candidate: MatmulCandidate): Promise<TuneTrial> {
  const label = labelOf(candidate);
  try {
    if (!(await trial.check(candidate))) return { ...label, outcome: "wrong" };
    const once = await trial.time(candidate);
    return { ...label, outcome: "timed", timeMs: Math.min(once, await trial.time(candidate, once)) };
  } catch (error) {
    if (error instanceof DeviceError && ["device-lost", "timeout", "closed"].includes(error.code))
      throw error;
    return { ...label, outcome: "failed", reason: messageOf(error) };
  } finally {
    trial.dropPanels();
  }
}

const timeOf = (trial: TuneTrial | undefined): number =>
  trial?.outcome === "timed" ? trial.timeMs : Infinity;

/** Gives a trial for each candidate, best first. The first candidate is the default, and wins a near tie. */
export async function search(
  product: Product,
  candidates: readonly MatmulCandidate[],
  { runtime, options, signal, begin }: Search,
): Promise<TuneTrial[]> {
  const { batches, m, n, k } = product;
  const whole = new TrialProduct(runtime, product, options);
  // A multiple of 4 stays one, so that both products use the same compiled kernel.
  const shortK = 4 * Math.ceil(k / 64) + (k % 4);
  const shortens = batches * m * n * k >= SHORTENED_FROM && k >= 256;
  const shortened = shortens ? new TrialProduct(runtime, { ...product, k: shortK }, options) : undefined;
  const trials = new Map<MatmulCandidate, TuneTrial>();
  /** The best shortened time off the matrix units, and on them: a call may insist on either. */
  const leads = new Map<boolean, number>();

  for (const [index, candidate] of candidates.entries()) {
    signal?.throwIfAborted();
    begin(candidate, index);
    const short = shortened && (await attempt(shortened, candidate));
    const lead = Math.min(leads.get(candidate.matrixUnits) ?? Infinity, timeOf(short));
    leads.set(candidate.matrixUnits, lead);
    if (short && short.outcome !== "timed") trials.set(candidate, short);
    else if (timeOf(short) > HOPELESS_RATIO * lead)
      trials.set(candidate, { ...labelOf(candidate), outcome: "slow" });
    else trials.set(candidate, await attempt(whole, candidate));
  }

  const time = (candidate: MatmulCandidate): number => timeOf(trials.get(candidate));
  const score = (candidate: MatmulCandidate): number =>
    Math.min(time(candidate) / (candidate === candidates[0] ? LEAST_GAIN : 1), Number.MAX_VALUE);
  const ranked = (): MatmulCandidate[] => candidates.toSorted((left, right) => score(left) - score(right));
  const best = Math.min(...candidates.map(time));
  const finalists = ranked()
    .slice(0, FINALISTS)
    .filter((candidate) => time(candidate) < FINAL_RATIO * best);
  // Noise only ever adds time, so each keeps its least.
  for (let round = 0; round < FINAL_ROUNDS && finalists.length > 1; round++) {
    for (const candidate of finalists) {
      signal?.throwIfAborted();
      const timeMs = Math.min(time(candidate), await whole.time(candidate, time(candidate)));
      trials.set(candidate, { ...labelOf(candidate), outcome: "timed", timeMs });
    }
  }
  return ranked().flatMap((candidate) => trials.get(candidate) ?? []);
}
