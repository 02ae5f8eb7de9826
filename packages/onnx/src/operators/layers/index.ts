import type { Operators } from "../operator.js";
import { convolutions } from "./conv.js";
import { determinant } from "./determinant.js";
import { norms } from "./norms.js";
import { pools } from "./pools.js";
import { products } from "./products.js";
import { unpools } from "./unpools.js";

export const layers: Operators = {
  ...products,
  ...convolutions,
  ...pools,
  ...unpools,
  ...norms,
  Det: { run: determinant },
};
