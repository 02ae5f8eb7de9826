import type { Operators } from "../operator.js";
import { activations } from "./activations.js";
import { arithmetic } from "./arithmetic.js";
import { casts } from "./casts.js";
import { division } from "./division.js";
import { extremes } from "./extremes.js";
import { functions } from "./functions.js";
import { logic } from "./logic.js";
import { power } from "./power.js";

export const elementwise: Operators = {
  ...arithmetic,
  ...division,
  ...power,
  ...extremes,
  ...logic,
  ...functions,
  ...activations,
  ...casts,
};
