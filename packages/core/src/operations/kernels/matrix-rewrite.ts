// The `matrix` optimisation for users' kernels: a plain product loop is replaced by the library's product
// on the matrix units. Nobody asked for that by name, so for floats it needs consent as well as grants.

import {
  copyProgram,
  matmulShapeClass,
  productType,
  resolveProductLoop,
  type View,
} from "@samebit/generators";
import type { Size3 } from "@samebit/kernel/ir";
import type { Snapshot } from "@samebit/policy";
import type { Engine } from "../../execute/engine.js";
import type { Operand, Planner } from "../../graph/graph.js";
import { viewKey } from "../../graph/layout.js";
import { planChoice, unaskedChoices, type Choice } from "../matmul/choice.js";
import type { Analysis } from "./analysis.js";

export interface MatrixRewrite {
  readonly key: string;
  readonly product: Exclude<ReturnType<typeof resolveProductLoop>, string>;
  readonly choice: Choice;
  /** The elements that it stores. */
  readonly count: number;
}

export function findMatrixRewrite(
  engine: Engine,
  policy: Snapshot,
  { productLoop }: Analysis,
  { views, words, grid }: { views: readonly View[]; words: readonly number[]; grid: Size3 },
): MatrixRewrite | undefined {
  if (productLoop === undefined) return undefined;
  const product =
    typeof productLoop === "string" ? productLoop : resolveProductLoop(productLoop, words, grid, views);
  const decision = policy.decide(
    "matrix",
    engine.open.id,
    typeof product === "string"
      ? product
      : unaskedChoices(engine, policy, matmulShapeClass({ a: product.a.view, b: product.b.view })),
  );
  if (typeof product === "string" || !decision.applied) return undefined;
  const { a, b } = product;
  return {
    key: `${decision.way.key} ${a.binding}${viewKey(a.view)}${b.binding}${viewKey(b.view)}`,
    product,
    choice: decision.way,
    count: (a.view.shape[0] ?? 0) * (b.view.shape[1] ?? 0),
  };
}

/** `operands` are by the kernel's buffers. */
export function planMatrixRewrite(
  { product, choice }: MatrixRewrite,
  operands: readonly Operand[],
  planner: Planner,
): void {
  const [a, b, result] = [product.a.binding, product.b.binding, product.result].map(
    (binding) => operands[binding],
  );
  if (!a || !b || !result) return;
  const [sum, output] = [productType(a.view.type), result.view.type];
  const narrowing = { ...copyProgram(sum), key: `narrow ${sum} ${output}`, outputs: [output] };
  const request = {
    a: product.a.view,
    b: product.b.view,
    epilogue: sum === output ? undefined : { program: narrowing, inputs: [] },
  };
  planner.add(
    {
      kind: "planned",
      key: `matmul loop ${choice.key}`,
      plan: (target) => planChoice(choice, request, target),
      needs: choice.needs,
    },
    [
      { buffer: a.buffer, view: request.a },
      { buffer: b.buffer, view: request.b },
    ],
    [result],
  );
}
