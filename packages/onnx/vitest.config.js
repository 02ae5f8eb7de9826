import { inOneProcess } from "@samebit/vitest-config";

// Real models would leave the other files a heap that is slow to collect.
export default inOneProcess({ apart: ["test/models.test.ts"] });
