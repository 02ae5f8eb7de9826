// A runtime's policy, with the environment's restrictions applied.

import { choiceList, defineSwitches, flag, processEnvironment } from "@samebit/env-registry";
import { createPolicy, samebitVocabulary, type Policy } from "@samebit/policy";
import type { Host } from "../host.js";

export const policySwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    disabled: choiceList({
      name: "OPT_DISABLE",
      choices: [...samebitVocabulary.optimisations, ...samebitVocabulary.grants],
      default: [],
      group: "Policy",
      description: "Optimisations to stop and grants to revoke.",
    }),
    explain: flag({
      name: "EXPLAIN",
      default: false,
      group: "Policy",
      description: "Print each of the optimiser's decisions on stderr.",
    }),
  },
});

export function createRuntimePolicy({ environment, print }: Host): Policy {
  const policy = createPolicy(samebitVocabulary);
  for (const source of [environment, processEnvironment()]) {
    policy.restrict(source.read(policySwitches).disabled, { source: "SAMEBIT_OPT_DISABLE" });
  }
  if (environment.read(policySwitches).explain) policy.addReporter(({ line }) => print(line));
  return policy;
}
