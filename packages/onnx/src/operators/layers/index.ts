import type { Operators } from "../operator.js";

export const layers: Operators = {};
