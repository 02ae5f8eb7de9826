import type { Operators } from "../operator.js";

export const sequences: Operators = {};
