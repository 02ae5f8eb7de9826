import type { Operators } from "../operator.js";
import { convolutions } from "./convolutions.js";
import { linear } from "./linear.js";
import { products } from "./products.js";
import { floatOperators } from "./through-floats.js";

export const quantised: Operators = { ...linear, ...products, ...convolutions, ...floatOperators };
