import { gelu, sigmoid, softplus } from "@samebit/core";
import type { Node } from "../../format/graph.js";
import type { Call } from "../call.js";
import { choice, reading } from "../choice.js";
import type { Operators } from "../operator.js";
import { commonType, withoutWrapping, type Floats, type Numbers } from "../types.js";
import { formula, unary } from "./define.js";

const SELU_ALPHA = 1.6732631921768188;
const SELU_GAMMA = 1.0507010221481323;

const leaky = (x: Numbers, slope: Numbers | number): Numbers => x.lt(0).select(x.mul(slope), x);
const elu = (x: Floats, alpha: number): Floats => x.lt(0).select(x.expm1().mul(alpha), x);
const hardSigmoid = (x: Floats, alpha: number, beta: number): Floats => x.mul(alpha).add(beta).clamp(0, 1);

const approximationOf = (node: Call | Node): "none" | "tanh" =>
  choice(node, "approximate", "none", { none: "none", tanh: "tanh" } as const);

export const activations: Operators = {
  Sigmoid: unary(sigmoid),
  Softplus: unary(softplus),
  Softsign: formula((x) => x.div(x.abs().add(1))),
  Mish: formula((x) => x.mul(x.softplus().tanh())),
  HardSigmoid: formula((x, attributes) =>
    hardSigmoid(x, attributes.float("alpha", 0.2), attributes.float("beta", 0.5)),
  ),
  HardSwish: formula((x) => x.mul(hardSigmoid(x, 1 / 6, 0.5))),
  LeakyRelu: formula((x, attributes) => leaky(x, attributes.float("alpha", 0.01))),
  ThresholdedRelu: formula((x, attributes) => x.gt(attributes.float("alpha", 1)).select(x, 0)),
  Elu: formula((x, attributes) => elu(x, attributes.float("alpha", 1))),
  Selu: formula((x, attributes) =>
    elu(x, attributes.float("alpha", SELU_ALPHA)).mul(attributes.float("gamma", SELU_GAMMA)),
  ),
  Celu: formula((x, attributes) => {
    const alpha = attributes.float("alpha", 1);
    return x.lt(0).select(x.div(alpha).expm1().mul(alpha), x);
  }),
  Swish: formula((x, attributes) => {
    const alpha = attributes.float("alpha", 1);
    return alpha === 1 ? x.silu() : x.mul(x.mul(alpha).sigmoid());
  }),
  Shrink: formula((x, attributes) => {
    const [bias, threshold] = [attributes.float("bias", 0), attributes.float("lambd", 0.5)];
    return x.lt(-threshold).select(x.add(bias), x.gt(threshold).select(x.sub(bias), 0));
  }),
  PRelu: {
    run(call) {
      commonType(call);
      return withoutWrapping(
        call,
        [call.tensor(0) as Numbers, call.operand(1) as Numbers | number] as const,
        leaky,
      );
    },
  },
  Gelu: {
    refuse: reading(approximationOf),
    run: (call) => gelu(call.tensor(0) as Floats, { approximate: approximationOf(call) }),
  },
};
