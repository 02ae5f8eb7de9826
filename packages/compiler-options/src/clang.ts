// Clang, and HIPRTC, which is clang inside. The last option on a subject wins, so order matters.

import { NO_CONTRACTION } from "./clang-contraction.js";
import { includeArguments } from "./command-line.js";
import { type BuildRequest, isStrict } from "./request.js";

export interface ClangRequest extends BuildRequest {
  readonly includeDirectories?: readonly string[] | undefined;
}

export interface ClangOptions {
  readonly toolchain: "clang";
  readonly args: readonly string[];
}

export interface HiprtcRequest extends ClangRequest {
  /** Present when the source uses rocWMMA. */
  readonly rocwmma?: { readonly includeDirectories: readonly string[] } | undefined;
  /** Every device that may load the result, such as `gfx90a:xnack-`. They choose workarounds only. */
  readonly targets?: readonly string[] | undefined;
}

export interface HiprtcOptions {
  readonly toolchain: "hiprtc";
  /** For `hiprtcCompileProgram`, in order. */
  readonly args: readonly string[];
}

const STRICT = [NO_CONTRACTION, "-fno-associative-math"];
const HIP_STRICT = [
  ...STRICT,
  "-fhip-fp32-correctly-rounded-divide-sqrt",
  "-fno-gpu-flush-denormals-to-zero",
  "-fno-gpu-approx-transcendentals",
];
// Infinities stay meaningful because masks and running maxima start from them.
const FAST = ["-ffast-math", "-fno-associative-math", "-fhonor-infinities"];

/** Avoids a hazard in the half registers of gfx1102. */
const NO_TRUE16 = ["-Xclang", "-target-feature", "-Xclang", "-real-true16"];

function debugArguments({ debugInfo, lineInfo }: BuildRequest): string[] {
  if (debugInfo) return ["-g"];
  return lineInfo ? ["-gline-tables-only"] : [];
}

export function clangOptions(request: ClangRequest): ClangOptions {
  return {
    toolchain: "clang",
    args: [
      ...includeArguments(request.includeDirectories),
      ...(isStrict(request) ? STRICT : FAST),
      ...debugArguments(request),
    ],
  };
}

export function hiprtcOptions(request: HiprtcRequest): HiprtcOptions {
  const { rocwmma, targets = [] } = request;
  return {
    toolchain: "hiprtc",
    args: [
      ...includeArguments(request.includeDirectories),
      ...(rocwmma ? [...includeArguments(rocwmma.includeDirectories), "-std=c++17"] : []),
      ...(isStrict(request) ? HIP_STRICT : FAST),
      ...(targets.some((target) => target.split(":")[0] === "gfx1102") ? NO_TRUE16 : []),
      ...debugArguments(request),
    ],
  };
}
