// The `matrix` optimisation for users' kernels: a plain product loop is replaced by the library's product
// on the matrix units. Nobody asked for that by name, so for floats it needs consent as well as grants.

import { copyProgram, matmulShapeClass, productType, resolveProductLoop } from "@samebit/generators";
import type { Plan, Target } from "@samebit/generators";
import { planUnasked, unaskedWays } from "../operations/matmul-choice.js";
import type { Request } from "./request.js";

export function queueOnMatrixUnits({
  call,
  analysis: { productLoop },
  operands,
  words,
  grid,
}: Request): boolean {
  if (productLoop === undefined) return false;
  const { open } = call.engine;
  const views = operands.map(({ view }) => view);
  const product =
    typeof productLoop === "string" ? productLoop : resolveProductLoop(productLoop, words, grid, views);
  if (typeof product === "string") return call.policy.decide("matrix", open.id, product).applied;

  const request = { a: product.a.view, b: product.b.view };
  const decision = call.policy.decide("matrix", open.id, unaskedWays(call, matmulShapeClass(request)));
  const [a, b, result] = [product.a.binding, product.b.binding, product.result].map(
    (binding) => operands[binding],
  );
  if (!decision.applied || !a || !b || !result) return false;

  const { candidate, needs } = decision.way;
  const sum = productType(request.a.type);
  const narrowing = {
    ...copyProgram(sum),
    key: `narrow ${sum} ${result.view.type}`,
    outputs: [result.view.type],
  };
  const epilogue = sum === result.view.type ? undefined : { program: narrowing, inputs: [] };
  const plan = (target: Target): Plan =>
    planUnasked(call.engine, { ...request, epilogue }, target, candidate);
  const inputs = [
    { ...a, view: request.a },
    { ...b, view: request.b },
  ];
  call.queue({ kind: "planned", key: `matmul loop ${candidate.name}`, plan, needs }, inputs, [result]);
  return true;
}
