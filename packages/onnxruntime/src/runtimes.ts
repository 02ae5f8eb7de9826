import { processors } from "#processors";
import { createRuntime, type Runtime } from "@samebit/core";

export interface Lease {
  readonly runtime: Runtime;
  release(): Promise<void>;
}

let shared: { readonly opening: Promise<Runtime>; userCount: number } | undefined;

/** Sessions that name no runtime share one on the processor, which closes with the last of them. */
export async function leaseRuntime(given: Runtime | undefined): Promise<Lease> {
  if (given) return { runtime: given, release: () => Promise.resolve() };
  const current = (shared ??= { opening: createRuntime({ backends: processors() }), userCount: 0 });
  current.userCount++;
  const runtime = await current.opening.catch((error: unknown) => {
    if (shared === current) shared = undefined;
    throw error;
  });
  return {
    runtime,
    async release() {
      if (--current.userCount > 0) return;
      shared = undefined;
      await runtime.close();
    },
  };
}
