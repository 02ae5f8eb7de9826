import type { Operators } from "../operator.js";

export const recurrent: Operators = {};
