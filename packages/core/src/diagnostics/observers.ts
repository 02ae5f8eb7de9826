import type { Host } from "../host.js";
import { commandObservers } from "./commands.js";
import { coverageObservers } from "./coverage.js";
import { inspectionObservers } from "./inspection.js";
import type { Observer } from "./observer.js";
import { profileObservers } from "./profile.js";
import { debugObservers } from "./debug-lines.js";

/** The observers that the switches ask for, innermost first. */
export function createObservers(host: Host): Observer[] {
  return [profileObservers, inspectionObservers, debugObservers, coverageObservers, commandObservers].flatMap(
    (create) => create(host),
  );
}
