// Softmax and the norms. docs/reductions.md gives each one's roundings.

import { planNormalisation, softmaxSwitches } from "@samebit/generators";
import type { Consumer, Normalisation, Plan, Target } from "@samebit/generators";
import { formatShape, normaliseAxis, sameShape } from "../tensor/layout.js";
import type { Tensor } from "../tensor/tensor.js";
import { Call } from "./call.js";
import { withForwardViews } from "./forward-views.js";
import { checkFloats, withLines, type AxisOptions } from "./lines.js";
import type { FloatDType } from "./operator.js";

export interface NormOptions<T extends FloatDType = FloatDType> extends AxisOptions {
  /** A factor for each position on the axis. */
  readonly weight?: Tensor<T> | undefined;
  /** A term for each position on the axis, added last. */
  readonly bias?: Tensor<T> | undefined;
  /** Added under the square root. 1e-5 when left out. */
  readonly epsilon?: number | undefined;
}

function checkedAxis(call: Call, x: Tensor, { axis = -1 }: AxisOptions): number {
  checkFloats(call, x);
  return normaliseAxis(call.name, axis, x.shape.length);
}

function normalise<T extends FloatDType>(
  call: Call,
  form: Normalisation,
  x: Tensor<T>,
  axis: number,
  parameters: readonly Tensor[] = [],
): Tensor<T> {
  const { environment } = call.engine.host;
  const onPadLeftOut = (): void =>
    call.engine.warnOnce("SAMEBIT_SOFTMAX_PAD_KB is ignored: it does not fit in workgroup memory");
  const views = parameters.map(({ view }) => view);
  return withLines(call, x, axis, (operand) => {
    const result = call.result(x.dtype, x.shape);
    const { view } = operand;
    const plan = (target: Target, consumer?: Consumer): Plan => {
      const padBytes = "epsilon" in form ? 0 : environment.read(softmaxSwitches).padKb * 1024;
      return planNormalisation(
        { form, x: view, axis, parameters: views, padBytes, onPadLeftOut, consumer },
        target,
      );
    };
    const inputs = [operand, ...parameters.map((parameter) => call.operand(parameter))];
    call.plan({ key: `${Object.values(form).join()} ${axis}`, plan, planWith: plan }, inputs, [result]);
    return result;
  });
}

function exponential<T extends FloatDType>(
  kind: "softmax" | "logSoftmax",
  x: Tensor<T>,
  options: AxisOptions = {},
): Tensor<T> {
  const call = new Call(kind, [x], options);
  return normalise(call, { kind, fastMath: call.policy.has("fast-math") }, x, checkedAxis(call, x, options));
}

function norm<T extends FloatDType>(
  kind: "layerNorm" | "rmsNorm",
  x: Tensor<T>,
  options: NormOptions<T> = {},
): Tensor<T> {
  const { weight, bias, epsilon = 1e-5 } = options;
  const parameters = [weight, bias].filter((parameter) => parameter !== undefined);
  const call = new Call(kind, [x, ...parameters], options).withArguments([x]);
  const axis = checkedAxis(call, x, options);
  if (!(Number.isFinite(epsilon) && epsilon >= 0)) {
    throw call.invalid(`epsilon must be a finite number that is not negative, and is ${epsilon}`);
  }
  const shape = x.shape.slice(axis, axis + 1);
  for (const [name, parameter] of Object.entries({ weight, bias })) {
    if (!parameter || (parameter.dtype === x.dtype && sameShape(parameter.shape, shape))) continue;
    const given = `${parameter.dtype} ${formatShape(parameter.shape)}`;
    throw call.invalid(`the ${name} must be ${x.dtype} ${formatShape(shape)}, and is ${given}`);
  }
  const form = { kind, epsilon, weighted: weight !== undefined, biased: bias !== undefined };
  return withForwardViews(call, (forward) => normalise(call, form, x, axis, parameters.map(forward)));
}

/** −Inf gives 0. A line that holds NaN or +Inf, or only −Inf, gives NaN throughout. */
export function softmax<T extends FloatDType>(x: Tensor<T>, options?: AxisOptions): Tensor<T> {
  return exponential("softmax", x, options);
}

/** The logarithm of `softmax`, computed without its underflow. */
export function logSoftmax<T extends FloatDType>(x: Tensor<T>, options?: AxisOptions): Tensor<T> {
  return exponential("logSoftmax", x, options);
}

/** `(x − mean) / √(variance + epsilon) · weight + bias`, with the mean and the biased variance of each line. */
export function layerNorm<T extends FloatDType>(x: Tensor<T>, options?: NormOptions<NoInfer<T>>): Tensor<T> {
  return norm("layerNorm", x, options);
}

/** `x / √(mean of x² + epsilon) · weight + bias`. */
export function rmsNorm<T extends FloatDType>(x: Tensor<T>, options?: NormOptions<NoInfer<T>>): Tensor<T> {
  return norm("rmsNorm", x, options);
}
