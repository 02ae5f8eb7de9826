// The composite operation whose body is running. Calls made in it share its name and grants.

import type { CallSite } from "../graph/graph.js";
import type { Tensor } from "../tensor/tensor.js";

interface Composite {
  readonly site: CallSite;
  readonly made: Tensor[];
}

let active: Composite | undefined;

export const activeComposite = (): Composite | undefined => active;

/** Disposes the tensors that `body` makes, except those that it returns or keeps. */
export function runComposite(site: CallSite, body: () => Tensor[]): Tensor[] {
  const outer = active;
  const made: Tensor[] = [];
  let results = new Set<Tensor>();
  active = { site, made };
  try {
    const returned = body();
    results = new Set(returned);
    return returned;
  } finally {
    active = outer;
    for (const tensor of made) {
      if (results.has(tensor)) outer?.made.push(tensor);
      else if (!tensor.claim.isKept) tensor.dispose();
    }
  }
}
