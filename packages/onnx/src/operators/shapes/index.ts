import type { Operators } from "../operator.js";

export const shapes: Operators = {};
