export { activations, GATE_CLOSED } from "./activations.js";
export { castProgram } from "./cast.js";
export { argumentType } from "./define.js";
export { fillProgram, operatorProgram, type Operator } from "./operators.js";
export { arangeProgram, diagonalArguments, eyeProgram, triangleProgram } from "./positional.js";
export { power } from "./power.js";
export { randomProgram } from "./random.js";
