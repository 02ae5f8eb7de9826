export { failIf, type FailureReason } from "./fail-if.js";
