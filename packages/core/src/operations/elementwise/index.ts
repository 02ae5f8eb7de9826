export { gelu, relu, sigmoid, silu } from "./activations.js";
export { abs, add, ceil, clamp, divide, floor, floorDivide, maximum, minimum } from "./arithmetic.js";
export { multiply, negative, remainder, round, sign, sqrt, square, subtract, trunc } from "./arithmetic.js";
export { cast } from "./cast.js";
export { cos, erf, erfc, exp, log, sin, tanh } from "./functions.js";
export { equal, greater, greaterEqual, isInf, isNan, less, lessEqual, notEqual } from "./logic.js";
export { logicalAnd, logicalNot, logicalOr, logicalXor, where } from "./logic.js";
