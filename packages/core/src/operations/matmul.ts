// The matrix product. Scaling and narrowing are an element program that runs inside it, as a fused consumer does.

import { computeType, type ComputeType } from "@samebit/kernel/ir";
import {
  argumentWords,
  composePrograms,
  mayLoseSubnormals,
  planMatmul,
  productType,
  REPAIR_BINDINGS,
} from "@samebit/generators";
import type { Consumer, ElementProgram, Plan, Target } from "@samebit/generators";
import { checkDType, fitNumber, type DType } from "../tensor/host-data.js";
import { broadcastShapes, broadcastView, formatShape, sameShape } from "../tensor/layout.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call, type CallOptions } from "./call.js";
import { forwardView, withForwardViews } from "./forward-views.js";
import { chooseMatmul, planUnasked } from "./matmul-choice.js";
import { productLayout } from "./matmul-layout.js";
import type { FloatDType } from "./operator.js";

export interface MatmulOptions<R extends DType = DType> extends CallOptions {
  /** Swaps the last two axes of `a`. A vector stays as it is. */
  readonly transposeA?: boolean | undefined;
  readonly transposeB?: boolean | undefined;
  /** The result is `alpha·(a @ b) + beta·c`, with each step rounded in the type of the sums. 1 when left out. */
  readonly alpha?: number | undefined;
  /** 1 when left out. With 0, `c` is not read. */
  readonly beta?: number | undefined;
  /** It broadcasts to the result, and has the operands' type or the result's. */
  readonly c?: Tensor | undefined;
  /** f32, f16 or bf16, for operands of any of those. The operands' type when left out, and i32 for i8. */
  readonly outputType?: R | undefined;
  /**
   * True runs it on the device's matrix units, or throws a `GateError`; false keeps it off them. When left out,
   * they are used where they are exact, or where `automatic-float-rewrite` is granted too.
   */
  readonly matrixUnits?: boolean | undefined;
}

type SumType = ReturnType<typeof productType>;

interface Scaling {
  readonly sum: SumType;
  readonly scales: boolean;
  readonly addend: DType | undefined;
  readonly output: DType;
}

function scalingProgram({ sum, scales, addend, output }: Scaling): ElementProgram {
  return {
    key: `scale ${sum} ${String(scales)} ${addend ?? "none"} ${output}`,
    inputs: addend ? [sum, addend] : [sum],
    arguments: [...(scales ? [sum] : []), ...(addend ? [sum] : [])],
    outputs: [output],
    emit(_, { inputs: [product, c], arguments: numbers }) {
      const [alpha, beta] = [scales ? numbers[0] : undefined, numbers.at(-1)];
      const scaled = alpha ? product?.mul(alpha) : product;
      const result = c && beta ? scaled?.add(c.mul(beta)) : scaled;
      return result ? [result] : [];
    },
  };
}

/** The consumer reads the first program's result as it would have been stored. */
function chain(first: Consumer | undefined, then: Consumer): Consumer {
  if (!first) return then;
  const inputs = [...first.program.inputs, ...then.program.inputs.slice(1)];
  const sources = [...inputs.keys()];
  const own = first.program.inputs.length;
  const program = composePrograms({
    inputs,
    members: [
      { program: first.program, sources: sources.slice(0, own) },
      { program: then.program, sources: [inputs.length, ...sources.slice(own)] },
    ],
    outputs: then.program.outputs.map((_, at) => inputs.length + 1 + at),
  });
  return { program, inputs: [...first.inputs, ...then.inputs] };
}

function checkTypes(call: Call, a: DType, b: DType, { c, outputType }: MatmulOptions): DType {
  if (a !== b) throw call.invalid(`the operands are ${a} and ${b}; cast one of them`);
  if (a === "bool") throw call.invalid("bool has no product; cast the operands to i8");
  const output = outputType === undefined ? (a === "i8" ? "i32" : a) : checkDType(call.name, outputType);
  if (computeType(output) !== computeType(a) || output === "i8")
    throw call.invalid(`a product of ${a} cannot be given as ${output}; cast the operands or the result`);
  if (c && c.dtype !== a && c.dtype !== output)
    throw call.invalid(`c is ${c.dtype}, and the result is ${output}; cast it first`);
  return output;
}

const OPTION_KINDS: Readonly<Record<string, string>> = {
  transposeA: "boolean",
  transposeB: "boolean",
  alpha: "number",
  beta: "number",
  c: "object",
  outputType: "string",
  matrixUnits: "boolean",
  grants: "object",
} satisfies Record<keyof MatmulOptions, string>;

/** A misspelt `transposeB` would otherwise give a wrong product of square matrices, silently. */
function checkOptions(call: Call, options: MatmulOptions): void {
  for (const [name, value] of Object.entries(options)) {
    const kind = OPTION_KINDS[name] ?? typeof value;
    if (value !== undefined && typeof value !== kind) throw call.invalid(`${name} must be of type ${kind}`);
  }
  if (options.c === undefined && (options.beta ?? 0) !== 0)
    throw call.invalid("beta scales c, and there is no c");
}

/**
 * `a @ b`, by NumPy's rules for batches and vectors. Without a grant, each element depends on its own row and
 * column alone, on every device.
 */
export function matmul<T extends FloatDType, R extends DType = T>(
  a: Tensor<T>,
  b: Tensor<NoInfer<T>>,
  options?: MatmulOptions<R>,
): Tensor<NoInfer<R>>;
/** For integers, or a type that is known only at run time. A product of i8 is i32. */
export function matmul<T extends DType, R extends DType = T extends "i8" ? ComputeType<"i8"> : T>(
  a: Tensor<T>,
  b: Tensor<NoInfer<T>>,
  options?: MatmulOptions<R>,
): Tensor<NoInfer<R>>;
export function matmul<T extends DType, R extends DType>(
  a: Tensor<T>,
  b: Tensor<NoInfer<T>>,
  options: MatmulOptions<R> = {},
): Tensor<NoInfer<R>> {
  const { transposeA = false, transposeB = false, alpha = 1, beta = 1, c } = options;
  const call = new Call("matmul", c === undefined ? [a, b] : [a, b, c], options).withArguments([a, b]);
  checkOptions(call, options);
  const output = checkTypes(call, a.dtype, b.dtype, options);
  const layout = productLayout(a.view, b.view, transposeA, transposeB);
  const { shape } = layout;
  if (c && !sameShape(broadcastShapes(call.name, [shape, c.shape]), shape))
    throw call.invalid(
      `c is ${formatShape(c.shape)}, which does not broadcast to the result's ${formatShape(shape)}`,
    );

  const sum = productType(a.dtype);
  const [scale, weight] = [fitNumber(call.name, sum, alpha), fitNumber(call.name, sum, beta)];
  const addend =
    c && weight !== 0 ? { tensor: c, view: broadcastView(forwardView(c.view), shape) } : undefined;
  const scales = scale !== 1;
  const own: Consumer | undefined =
    scales || addend || output !== sum
      ? {
          program: scalingProgram({ sum, scales, addend: addend?.view.type, output }),
          inputs: addend ? [addend.view] : [],
        }
      : undefined;
  const words = [...(scales ? argumentWords(sum, scale) : []), ...(addend ? argumentWords(sum, weight) : [])];

  const { candidate, needs } = chooseMatmul(call, layout.shapeClass, options.matrixUnits);
  const { engine } = call;
  const isUnasked = candidate.matrixUnits && !options.matrixUnits;
  const plan = (target: Target, consumer: Consumer | undefined): Plan => {
    const epilogue = consumer && {
      program: consumer.program,
      inputs: consumer.inputs.map(layout.asMatrices),
    };
    const request = { a: layout.a, b: layout.b, epilogue };
    return isUnasked
      ? planUnasked(engine, request, target, candidate)
      : planMatmul(request, target, candidate);
  };
  const result = call.result(output as R, shape);
  const work = {
    key: `matmul ${candidate.name} ${String(isUnasked)} ${own?.program.key ?? ""}`,
    plan: (target: Target) => plan(target, own),
    planWith: (target: Target, consumer: Consumer) => plan(target, chain(own, consumer)),
    needs,
    extraBindings: mayLoseSubnormals(a.dtype, engine.target) ? REPAIR_BINDINGS : 0,
  };
  withForwardViews(call, (forward) => {
    const inputs = [call.operand(forward(a), layout.a), call.operand(forward(b), layout.b)];
    if (addend) inputs.push(call.operand(forward(addend.tensor), addend.view));
    call.plan(work, inputs, [result], words);
  });
  return result;
}

/** The name of the kernel that `matmul` would choose now, for benchmarks. Names may change between releases. */
export function matmulVariant(a: Tensor, b: Tensor, options: MatmulOptions = {}): string {
  const call = new Call("matmul", [a, b], options);
  checkOptions(call, options);
  checkTypes(call, a.dtype, b.dtype, options);
  const { shapeClass } = productLayout(
    a.view,
    b.view,
    options.transposeA ?? false,
    options.transposeB ?? false,
  );
  return chooseMatmul(call, shapeClass, options.matrixUnits).candidate.name;
}
