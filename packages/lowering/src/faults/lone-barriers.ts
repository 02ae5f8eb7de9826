// For a compiler that aborts on some arrangements of barriers in a workgroup of one invocation.

import { rewrite } from "@samebit/kernel/internal";
import { hasBarrier, type Kernel } from "@samebit/kernel/ir";

/** A lone invocation has nobody to wait for. */
export function dropLoneBarriers(kernel: Kernel): Kernel {
  if (kernel.workgroupSize.some((length) => length > 1) || !hasBarrier(kernel.body)) return kernel;
  return rewrite(
    kernel,
    () =>
      ({ kind }) =>
        kind === "barrier" ? true : undefined,
  );
}
