// From a program's IR to the kernel that a device compiles.

import { KernelError, type Kernel } from "@samebit/kernel";
import { whyUnsupported, offsetGrid, proveNarrowings, spillScalars } from "@samebit/kernel/internal";
import type { Target } from "@samebit/generators";
import { lower } from "@samebit/lowering";
import type { CompileOptions } from "@samebit/plugin-api";
import type { Grant, Candidates, Snapshot, Candidate } from "@samebit/policy";

export interface ReadyKernel {
  readonly kernel: Kernel;
  readonly options: CompileOptions;
  /** The words that a launch needs. Those past the program's own are zero, but for the grid's offset. */
  readonly wordCount: number;
  /** Where the grid's offset goes among the words, in a kernel that takes one. */
  readonly gridOffsetWord: number | undefined;
  /** The words go in one more buffer, because the device has too little room for them. */
  readonly isSpilled: boolean;
  /** What was put to the policy for `narrowing-proof`, so that each launch can explain it. */
  readonly narrowings: readonly Candidates<Candidate<Grant>>[];
}

function narrowingCandidates(
  proof: string | undefined,
  { capabilities }: Target,
): Candidates<Candidate<Grant>> {
  if (!capabilities.exactOperations.includes("narrowF16"))
    return "f16 is narrowed in integers here, which needs no guard";
  return proof === undefined
    ? [{ needs: ["single-rounding"], lowering: "unguarded f16 conversion" }]
    : [{ proof }];
}

/** Policies with equal keys guard the same narrowings. */
export function narrowingKey(policy: Snapshot): string {
  return policy.consider("narrowing-proof", [{}]).applied ? String(policy.has("single-rounding")) : "off";
}

/** The target as it stands under a call's policy: `fast-math` leaves subnormals to the device. */
export function targetUnder(policy: Snapshot, target: Target): Target {
  return policy.has("fast-math") ? { ...target, subnormals: "device" } : target;
}

export function prepareKernel(
  built: Kernel,
  policy: Snapshot,
  pieces: boolean,
  target: Target,
  hasKnownAnswer = false,
): ReadyKernel {
  const math = policy.has("fast-math") ? "fast" : "strict";
  const placed = pieces ? offsetGrid(built) : built;
  const proofs = proveNarrowings(placed);
  const lowered = lower(placed, target, {
    math,
    subnormals: target.subnormals ?? "exact",
    hasKnownAnswer,
    guardNarrowing: (narrowing) =>
      !policy.consider("narrowing-proof", narrowingCandidates(proofs.get(narrowing), target)).applied,
  });
  const wordCount = lowered.scalars.length;
  const isSpilled = wordCount * 4 > target.capabilities.limits.maxScalarBytes;
  const kernel = isSpilled ? spillScalars(lowered) : lowered;
  const problem = whyUnsupported(kernel, target.capabilities);
  if (problem !== undefined) throw new KernelError(kernel.name, problem);
  return {
    kernel,
    options: { math },
    wordCount,
    gridOffsetWord: pieces ? built.scalars.length : undefined,
    narrowings: [...new Set(proofs.values())].map((proof) => narrowingCandidates(proof, target)),
    isSpilled,
  };
}
