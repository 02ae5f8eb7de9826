import type { Operators } from "../operator.js";

export const quantised: Operators = {};
