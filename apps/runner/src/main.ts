// The entry of the `samebit` command.

import { exitCodes } from "./failure.js";
import { runCommandLine } from "./program.js";
import { outliveReaders } from "./terminal/output.js";

outliveReaders();
process.exitCode = exitCodes[await runCommandLine(process.argv.slice(2))];
