// The two ways to start a kernel: with declared, typed parameters, or adding them as the body goes.

import type { Instruction, Kernel } from "../ir/kernel.js";
import type { ElementType } from "../ir/types.js";
import { checkUniformity } from "../ir/uniformity.js";
import { someInstruction } from "../ir/walk.js";
import { KernelBuilder, type ScalarParameterType } from "./builder.js";
import { callerSite } from "./caller-site.js";
import { Emitter } from "./emitter.js";
import type { Expr } from "./expression.js";
import type { ArrayRef } from "./places.js";
import { UnusedConditions } from "./unused-conditions.js";

export interface KernelOptions {
  /** Any text. Grants and explanations name the kernel by it. */
  readonly name: string;
  /** Invocations in a workgroup, along up to three axes. */
  readonly workgroupSize: number | readonly number[];
  /** Needed for fragments and `subgroupId`. It must divide the workgroup's x size. */
  readonly subgroupSize?: number | undefined;
}

/** A scalar's type, a read-only buffer, or a buffer that may be read and written. */
export type KernelParameter =
  ScalarParameterType | { readonly input: ElementType } | { readonly output: ElementType };
export type KernelParameters = Readonly<Record<string, KernelParameter>>;

type Handle<P> = P extends ScalarParameterType
  ? Expr<P>
  : P extends { readonly input: infer E extends ElementType }
    ? Omit<ArrayRef<E>, "store" | "atomic">
    : P extends { readonly output: infer E extends ElementType }
      ? ArrayRef<E>
      : never;

export interface DefinedKernel<P extends KernelParameters = KernelParameters> extends Kernel {
  /** In the order of the kernel's buffers and scalars. */
  readonly parameters: P;
}

/** @internal For generators, which add parameters with `input`, `output` and `scalar`. */
export function buildKernel(options: KernelOptions, body: (k: KernelBuilder) => void): Kernel {
  const { name, subgroupSize } = options;
  const sizes = [options.workgroupSize].flat();
  const [x = 0, y = 1, z = 1] = sizes;
  const emitter = new Emitter({ name, workgroupSize: [x, y, z], subgroupSize });
  if (typeof name !== "string" || name.trim() === "") emitter.fail("it needs a name");
  if (sizes.length > 3 || ![x, y, z].every((size) => Number.isInteger(size) && size > 0)) {
    emitter.fail("workgroupSize must be one to three positive integers");
  }
  if (subgroupSize !== undefined && !(subgroupSize > 0 && x % subgroupSize === 0)) {
    emitter.fail(`subgroups of ${subgroupSize} do not fill a workgroup ${x} wide`);
  }
  body(new KernelBuilder(emitter));
  const kernel = emitter.finish();
  const needsUniformity = ({ kind }: Instruction): boolean =>
    kind === "barrier" || kind.startsWith("fragment");
  if (someInstruction(kernel.body, needsUniformity)) checkUniformity(kernel);
  return kernel;
}

function isParameter(value: unknown): boolean {
  return typeof value === "string" || ["input", "output"].includes(Object.keys(value ?? {}).join());
}

/** Builds and checks a kernel. A mistake throws a `KernelError` that names the line. */
export function defineKernel<const P extends KernelParameters>(
  options: KernelOptions & { readonly parameters: P },
  body: (k: KernelBuilder, parameters: { readonly [N in keyof P]: Handle<P[N]> }) => void,
): DefinedKernel<P> {
  const parameters = structuredClone(options.parameters);
  const kernel = buildKernel(options, (k) => {
    const { emitter } = k;
    emitter.site = callerSite;
    emitter.unusedConditions = new UnusedConditions(options.name);
    if (typeof parameters !== "object" || !Object.values(parameters).every(isParameter))
      emitter.fail("`parameters` gives each name a scalar's type, { input: type } or { output: type }");
    const handles = Object.entries<KernelParameter>(parameters).map(([name, parameter]) => {
      if (typeof parameter === "string") return [name, k.scalar(name, parameter)];
      return [name, "input" in parameter ? k.input(name, parameter.input) : k.output(name, parameter.output)];
    });
    const count = (): number => emitter.buffers.length + emitter.scalars.length;
    const declared = count();
    const returned = (body as (...args: unknown[]) => unknown)(k, Object.fromEntries(handles));
    if (returned instanceof Promise) emitter.fail("its body must not be async");
    if (count() !== declared) emitter.fail("declare every buffer and scalar in `parameters`");
    emitter.unusedConditions.check();
  });
  return { ...kernel, parameters };
}
