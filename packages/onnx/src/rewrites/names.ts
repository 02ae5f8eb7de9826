/** For a value that a rewrite adds. Text from a file is valid Unicode, so no name there has half of a surrogate pair. */
export const derivedName = (from: string, role: string): string => `${from}\ud800${role}`;
