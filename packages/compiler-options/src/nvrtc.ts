import { includeArguments } from "./command-line.js";
import { type BuildRequest, isStrict } from "./request.js";

export interface NvrtcRequest extends BuildRequest {
  readonly includeDirectories?: readonly string[] | undefined;
  /** Such as `compute_80` or `sm_90a`. Without it NVRTC uses its own default. */
  readonly architecture?: string | undefined;
}

export interface NvrtcOptions {
  readonly toolchain: "nvrtc";
  /** For `nvrtcCompileProgram`, in order. */
  readonly args: readonly string[];
}

/** The option that would let NVRTC reassociate. It is exported so that a test can show it is never emitted. */
export const NVRTC_REASSOCIATION_OPTION = "--fassociative-math";

const NO_CONTRACTION = "--fmad=false";
const STRICT = ["--ftz=false", "--prec-div=true", "--prec-sqrt=true", NO_CONTRACTION];
const FAST = ["--use_fast_math"];

export function nvrtcOptions(request: NvrtcRequest): NvrtcOptions {
  return {
    toolchain: "nvrtc",
    args: [
      ...includeArguments(request.includeDirectories),
      ...(request.architecture === undefined ? [] : [`--gpu-architecture=${request.architecture}`]),
      ...(isStrict(request) ? STRICT : FAST),
      ...(request.debugInfo ? ["--device-debug"] : []),
      ...(request.lineInfo ? ["-lineinfo"] : []),
    ],
  };
}

/** The last `--fmad` wins, in any spelling. It overrides `--use_fast_math` from either side. */
export function nvrtcPinsContraction(args: readonly string[]): boolean {
  const values = args.flatMap((arg, at) => {
    const match = /^--?fmad(?:=(.*))?$/.exec(arg);
    return match ? [match[1] ?? args[at + 1]] : [];
  });
  return values.at(-1) === "false";
}
