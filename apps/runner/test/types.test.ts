// The runner depends on every package that a user installs, so their types are checked together here.

import { expect, test } from "vitest";
import { here, start } from "./cli.js";

test("a strict program compiles beside the DOM's types, with the packages' declarations checked", async () => {
  const tsc = here("../node_modules/typescript/bin/tsc");
  const options = `--ignoreConfig --noEmit --strict --exactOptionalPropertyTypes --module nodenext
    --target es2022 --lib es2022,dom,esnext.disposable --types node`.split(/\s+/);
  const { ended } = start(process.execPath, [tsc, ...options, "user-program.ts", "typed-calls.ts"], {
    cwd: here("fixtures"),
  });
  expect(await ended).toMatchObject({ stdout: "", status: 0 });
});
