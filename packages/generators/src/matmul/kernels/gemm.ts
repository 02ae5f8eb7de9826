// The GEMM generator: the frame, with the variant's tile step in it.

import type { Kernel } from "@samebit/kernel/ir";
import { blocksStep } from "./blocks.js";
import { directStep } from "./direct.js";
import { dotsStep } from "./dots.js";
import { buildFrame, type GemmSpec } from "./frame.js";
import { stagedStep } from "./staged.js";
import { sweepStep } from "./sweep.js";
import { unitsStep } from "./units.js";

export function buildGemm(spec: GemmSpec): Kernel {
  const { variant } = spec;
  return buildFrame(spec, (frame) => {
    if (variant.step === "direct") directStep(frame, { ...spec, variant });
    else if (variant.step === "staged") stagedStep(frame, { ...spec, variant });
    else if (variant.step === "units") unitsStep(frame, { ...spec, variant });
    else if (variant.reads === "sweep") sweepStep(frame, { ...spec, variant });
    else if (variant.reads === "dots") dotsStep(frame, { ...spec, variant });
    else blocksStep(frame, { ...spec, variant });
  });
}
