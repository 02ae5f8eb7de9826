import type { Operators } from "../operator.js";
import { convolutions } from "./conv.js";
import { determinant } from "./determinant.js";
import { filters } from "./filters.js";
import { grids } from "./grids.js";
import { losses } from "./losses.js";
import { norms } from "./norms.js";
import { pools } from "./pools.js";
import { products } from "./products.js";
import { random } from "./random.js";
import { regions } from "./regions.js";
import { resizes } from "./resize.js";
import { signals } from "./signal.js";
import { nonMaxSuppression } from "./suppression.js";
import { unpools } from "./unpools.js";

export const layers: Operators = {
  ...products,
  ...convolutions,
  ...pools,
  ...unpools,
  ...norms,
  ...resizes,
  ...grids,
  ...regions,
  ...losses,
  ...signals,
  ...filters,
  ...random,
  NonMaxSuppression: { control: nonMaxSuppression },
  Det: { run: determinant },
};
