// Cuts a run of compute units out of a device.

import { CL, type Driver, type Handle } from "./driver.js";
import { check } from "./errors.js";

/** Adapters have no end of life, so each part is made once and kept. */
const parts = new Map<string, Handle>();

/** `units` are consecutive. Throws the reason where the device has no such part. */
export function subDevice(cl: Driver, device: Handle, unitCount: number, units: readonly number[]): Handle {
  const first = units[0] ?? 0;
  if (first + units.length > unitCount) throw new Error(`its compute units are 0 to ${unitCount - 1}`);
  if (units.length === unitCount) return device;

  const key = `${device} ${first} ${units.length}`;
  const known = parts.get(key);
  if (known) return known;
  // Drivers deal out units in order, so a leading part that is never used skips to the first one wanted.
  const counts = first === 0 ? [units.length] : [first, units.length];
  const properties = BigInt64Array.from([CL.DEVICE_PARTITION_BY_COUNTS, ...counts, 0, 0], BigInt);
  const made = new BigUint64Array(counts.length);
  check("clCreateSubDevices", cl.clCreateSubDevices(device, properties, made.length, made, null));
  const part = made.at(-1) ?? device;
  parts.set(key, part);
  return part;
}
