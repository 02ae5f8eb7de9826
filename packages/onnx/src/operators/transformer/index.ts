import type { Operators } from "../operator.js";

export const transformer: Operators = {};
