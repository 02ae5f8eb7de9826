import type { Operators } from "../operator.js";

export const reductions: Operators = {};
