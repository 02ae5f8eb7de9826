import type { Operators } from "../operator.js";
import { lines } from "./lines.js";
import { reduce } from "./reduce.js";

export const reductions: Operators = { ...reduce, ...lines };
