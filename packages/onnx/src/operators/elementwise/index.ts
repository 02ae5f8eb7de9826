import type { Operators } from "../operator.js";

export const elementwise: Operators = {};
