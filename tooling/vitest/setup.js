// Runs before each test file.

import { afterAll } from "vitest";
import { closeAll } from "./closing.js";

// Node parses these certificates as it starts, which triples the cost of each small process that a test runs.
// This process has read them already.
delete process.env.NODE_EXTRA_CA_CERTS;

afterAll(closeAll);
