import { mentionsContraction } from "./clang-contraction.js";
import { renderArguments } from "./command-line.js";
import { type BuildRequest, isStrict } from "./request.js";

export interface OpenclDevice {
  /** `CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT` is set in `CL_DEVICE_SINGLE_FP_CONFIG`. */
  readonly correctlyRoundedDivideSqrt: boolean;
  /** The major number in `CL_DEVICE_VERSION`; 1 by default. `-g` exists from 2 on. */
  readonly majorVersion?: number | undefined;
}

export interface OpenclRequest extends BuildRequest {
  readonly device: OpenclDevice;
}

export interface OpenclOptions {
  readonly toolchain: "opencl";
  /** Joined by spaces, the options of `clBuildProgram`. */
  readonly args: readonly string[];
  /** Goes before the source. It is empty, or whole lines. */
  readonly preamble: string;
}

/** No build option turns contraction off. */
const NO_CONTRACTION = "#pragma OPENCL FP_CONTRACT OFF";

export function openclOptions(request: OpenclRequest): OpenclOptions {
  const { correctlyRoundedDivideSqrt, majorVersion = 1 } = request.device;
  const strict = isStrict(request);
  const args: string[] = [];
  // -cl-unsafe-math-optimizations and -cl-fast-relaxed-math would allow reassociation.
  if (!strict) args.push("-cl-mad-enable");
  // Asking a device that lacks this fails the build.
  if (strict && correctlyRoundedDivideSqrt) args.push("-cl-fp32-correctly-rounded-divide-sqrt");
  if ((request.debugInfo || request.lineInfo) && majorVersion >= 2) args.push("-g");
  return { toolchain: "opencl", args, preamble: strict ? `${NO_CONTRACTION}\n` : "" };
}

function preambleLines({ preamble }: OpenclOptions): string[] {
  return preamble.split("\n").filter((line) => line !== "");
}

export function renderOpencl(options: OpenclOptions): string {
  return renderArguments([...options.args, ...preambleLines(options)]);
}

/** The last pragma holds, but build options can override it. Most drivers are clang, and some take its options. */
export function openclPinsContraction(options: OpenclOptions): boolean {
  const pragma = preambleLines(options).findLast((line) => /FP_CONTRACT|clang\s+fp\s.*contract/.test(line));
  const args = options.args.join(" ");
  return pragma === NO_CONTRACTION && !args.includes("-cl-mad-enable") && !mentionsContraction(args);
}
