import { readFileSync } from "node:fs";
import { examples, runExample } from "@samebit/vitest-config/docs";
import { expect, test } from "vitest";
import { digest } from "../src/index.js";
import { compiled } from "./backends.js";

const page = new URL("../../../docs/operations.md", import.meta.url);

test("the examples run", async () => {
  const [scores] = await Promise.all(examples(page).map((code) => runExample(code)));
  expect(scores?.stdout).toMatch(/3.*10.* sb1:[0-9a-f]{64}\n$/);
});

test("the digest that the page quotes still holds", async () => {
  const runtime = await compiled.open();
  expect(readFileSync(page, "utf8")).toContain(
    await digest(runtime.tensor(Int8Array.of(1, 2, 3, -1), [2, 2])),
  );
});
