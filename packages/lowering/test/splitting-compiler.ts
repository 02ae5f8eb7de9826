// What Mesa's GPU compilers do to an fma that nothing marks as exact: they split it, optimise, and fuse it
// again only where its product and its sum are still a pair.

import { rewrite } from "@samebit/kernel/internal";
import { inputsOf, walk } from "@samebit/kernel/ir";

function survey(kernel) {
  const steps = [];
  walk(kernel.body, (step) => steps.push(step));
  const definitions = new Map(steps.map((step) => [step.result, step]));
  const all = (operation) => steps.filter((step) => step.operation === operation);
  return { all, made: (value) => definitions.get(value) };
}

const productOf = ({ operands: [a, b] }) => [a.id, b.id].sort().join();

/** Each gives the fmas that it leaves split. */
export const SPLITS = {
  "shares a product with a mul": ({ all }) => {
    const products = new Set(all("mul").map(productOf));
    return all("fma").filter((step) => products.has(productOf(step)));
  },

  "adds one product twice": ({ all, made }) =>
    all("fma").flatMap((outer) => {
      const inner = made(outer.operands[2]);
      return inner?.operation === "fma" && productOf(inner) === productOf(outer) ? [inner, outer] : [];
    }),

  "moves a common addend out of a select": ({ all, made }) => {
    // An operation that both sides apply alike, such as a pin, moves out first.
    const joined = (left, right) => {
      const [x, y] = [made(left), made(right)];
      if (!x?.operation || x.operation !== y?.operation) return [];
      if (x.operation === "fma") return x.operands[2] === y.operands[2] ? [x, y] : [];
      return x.operands[1] === y.operands[1] ? joined(x.operands[0], y.operands[0]) : [];
    };
    return all("select").flatMap(({ operands }) => joined(operands[1], operands[2]));
  },

  "moves a uniform product to a preamble": ({ all, made }) => {
    const isUniform = (value) => {
      const step = made(value);
      return ["constant", "scalar", "operation"].includes(step?.kind) && inputsOf(step).every(isUniform);
    };
    return all("fma").filter(({ operands: [a, b, c] }) => isUniform(a) && isUniform(b) && !isUniform(c));
  },
};

export function splitFmas(kernel, choose) {
  const split = new Set(choose(survey(kernel)));
  return rewrite(kernel, () => (step, rewriter) => {
    if (!split.has(step)) return undefined;
    const [a, b, c] = step.operands.map((operand) => rewriter.expr(operand));
    return a.mul(b).add(c);
  });
}
