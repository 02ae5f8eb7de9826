// The entry of the `samebit` command.

import { describeFailure, exitCodes } from "./failure.js";
import { interrupted } from "./interrupt.js";
import { createProgram } from "./program.js";
import { note, outliveReaders } from "./terminal/output.js";

outliveReaders();

try {
  await createProgram().parseAsync();
} catch (error) {
  if (!interrupted.aborted) {
    const failure = describeFailure(error);
    if (failure) note(`samebit: ${failure.message}`);
    else console.error(error);
    process.exitCode = exitCodes[failure?.kind ?? "bug"];
  }
}
