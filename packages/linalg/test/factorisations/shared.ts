import { open } from "../runtimes.js";

/** On the fastest device. */
export const runtime = await open();
