// The switches of the lines on stderr that follow a runtime at work.

import { choiceList, defineSwitches, flag, type Environment } from "@samebit/env-registry";

const COMPONENTS = ["device", "memory", "transfer", "kernel", "dispatch", "cache"] as const;
type Component = (typeof COMPONENTS)[number];

export const debugSwitches = defineSwitches({
  module: "@samebit/core",
  prefix: "SAMEBIT_",
  switches: {
    components: choiceList({
      name: "DEBUG",
      choices: COMPONENTS,
      all: "all",
      default: [],
      group: "Debugging",
      description: "Components to trace: dispatch shows shape and grid, and cache shows each lookup.",
    }),
    kernelDebug: flag({
      name: "KERNEL_DEBUG",
      default: false,
      group: "Debugging",
      description:
        "Build with debug information, run on one compute unit where possible, announce each dispatch, and stop there under an inspector.",
    }),
    calls: flag({
      name: "LOG_CALLS",
      default: false,
      group: "Logging",
      description: "Log each public operation with its shapes.",
    }),
  },
});

export type DebugLog = (component: Component, message: string) => void;

export function createDebugLog(environment: Environment, print: (line: string) => void): DebugLog {
  const { components } = environment.read(debugSwitches);
  return (component, message) => {
    if (components.includes(component)) print(`samebit-debug ${component} ${message}`);
  };
}
