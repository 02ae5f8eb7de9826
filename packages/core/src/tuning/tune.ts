// The tuner. Exact candidates all give the same bits, so without a grant it changes times and nothing else.

import { matmulCandidates, matmulSwitches } from "@samebit/generators";
import type { Snapshot } from "@samebit/policy";
import { isAllowed, tuningKey } from "../devices/tuned-order.js";
import { invalid, SamebitError } from "../errors.js";
import type { CallOptions } from "../operations/call.js";
import { checkOptions, type Fields } from "../operations/parameters.js";
import { isRuntime, type Runtime } from "../tensor/tensor.js";
import { checkProduct, shapeClassOf, type TuneProduct } from "./products.js";
import { search, type TuneTrial } from "./search.js";

export interface TuneProgress {
  readonly shapeClass: string;
  /** The candidate that is about to run. */
  readonly variant: string;
  /** Candidates, over all the products. */
  readonly done: number;
  readonly total: number;
}

export interface TuneOptions extends CallOptions {
  readonly products: readonly TuneProduct[];
  readonly onProgress?: ((progress: TuneProgress) => void) | undefined;
  /** Ends the search after the candidate in hand. Shape classes that are finished stay tuned. */
  readonly signal?: AbortSignal | undefined;
}

export interface TuneResult {
  /** The type, each size rounded up to a power of two, and the layout. All products of a class share a winner. */
  readonly shapeClass: string;
  /** The first of the given products in that class, which was the one measured. */
  readonly product: TuneProduct;
  /** The generator's first guess. */
  readonly defaultVariant: string;
  /** Best first. */
  readonly trials: readonly TuneTrial[];
  /** Whether it reached the disk cache. It holds for this runtime either way. */
  readonly stored: boolean;
}

const OPTIONS: Fields = {
  products: "unchecked",
  onProgress: "unchecked",
  signal: "unchecked",
  grants: "unchecked",
};

/** `Array.isArray` would widen the items' type to `any`. */
const isList = (value: unknown): boolean => Array.isArray(value);

/**
 * Checks and times every way to compute these products that the policy allows. Later calls whose grants
 * allow the same candidates use the winners, and so do later runtimes on this device and driver.
 */
export async function tune(runtime: Runtime, options: TuneOptions): Promise<TuneResult[]> {
  if (!isRuntime(runtime)) throw invalid("tune", "the first argument must be the runtime");
  checkOptions("tune", options, OPTIONS);
  const { products, onProgress, signal, grants } = { ...options };
  const { engine } = runtime;
  engine.checkOpen("tune");
  if (!isList(products)) throw invalid("tune", "`products` is a list such as [{ m, n, k }]");
  const policyNow = (): Snapshot => engine.policy.snapshot("matmul", grants);
  const policy = policyNow();
  const forced = engine.host.environment.read(matmulSwitches);
  const jobs = products
    .map((given) => checkProduct(engine, given))
    .map((product) => ({ product, shape: shapeClassOf(product) }))
    .filter(({ shape }, at, all) => all.findIndex((other) => other.shape.key === shape.key) === at)
    .map((job) => {
      const { candidates } = matmulCandidates(job.shape, engine.target, forced);
      return {
        ...job,
        key: tuningKey(candidates, policy),
        candidates: candidates.filter((candidate) => isAllowed(candidate, policy)),
      };
    });
  const total = jobs.reduce((count, { candidates }) => count + candidates.length, 0);

  signal?.throwIfAborted();
  // The program's own work must not be timed, nor its failures blamed on a candidate.
  await runtime.finish();
  const results: TuneResult[] = [];
  let done = 0;
  for (const { product, shape, key, candidates } of jobs) {
    const shapeClass = shape.key;
    const before = done;
    const trials = await runtime.scope(() =>
      search(product, candidates, {
        runtime,
        options: { grants },
        signal,
        begin({ name }, index) {
          if (policyNow().key !== policy.key) throw invalid("tune", "the policy changed during the search");
          onProgress?.({ shapeClass, variant: name, done: before + index, total });
        },
      }),
    );
    done += candidates.length;
    if (!trials.some(({ outcome, matrixUnits }) => outcome === "timed" && !matrixUnits)) {
      const failed = trials.find((trial) => trial.outcome === "failed");
      const why = failed?.reason ?? "every result was wrong";
      throw new SamebitError(
        "unsupported",
        `tune: no kernel computes ${shapeClass} on ${engine.open.id}: ${why}`,
      );
    }
    const named = (wanted: TuneTrial["outcome"]): string[] =>
      trials.filter(({ outcome }) => outcome === wanted).map(({ variant }) => variant);
    const finding = { ranking: named("timed"), wrong: named("wrong") };
    const stored = await engine.tuning.record(key, shapeClass, finding);
    results.push({ shapeClass, product, defaultVariant: candidates[0]?.name ?? "", trials, stored });
  }
  return results;
}
