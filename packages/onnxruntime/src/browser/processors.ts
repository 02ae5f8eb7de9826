import { cpu } from "@samebit/cpu-reference";
import type { RuntimeOptions } from "@samebit/core";

export const processors = (): RuntimeOptions["backends"] => [cpu()];
