// Makes any kernel one whose workgroup is a single invocation, for a backend that gives a whole workgroup to one thread.

import type { Kernel } from "../ir/kernel.js";
import { someInstruction } from "../ir/walk.js";
import { vectoriseLoops, type VectorOptions } from "../vectorise/vectorise.js";
import { isLocalId, loopOverInvocations } from "./invocations.js";

/**
 * The result has no barrier and no `localId`, and the same buffers, scalars and grid. It may have more workgroup
 * arrays. It adds only required operations, so it can follow lowering. The kernel must not use subgroups.
 */
export function serialiseWorkgroups(kernel: Kernel, options: VectorOptions): Kernel {
  if (kernel.subgroupSize !== undefined) throw new TypeError("A kernel with subgroups cannot be serialised");
  const isSingle = kernel.workgroupSize.every((size) => size === 1);
  if (isSingle && !someInstruction(kernel.body, (one) => one.kind === "barrier" || isLocalId(one)))
    return kernel;
  const serial = loopOverInvocations(kernel);
  return vectoriseLoops(serial.kernel, serial.parallel, options);
}
