export { Assembler } from "./assembler.js";
export * from "./operands.js";
export type { Condition, Mnemonic } from "./table.js";
