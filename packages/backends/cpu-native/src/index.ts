export { native } from "./plugin.js";
