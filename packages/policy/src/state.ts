// What one kernel has been granted and denied at one moment, and how fusing kernels combines that.

/** One act of granting. `order` rises with time across the whole policy. */
export interface Given {
  readonly grant: string;
  readonly reason: string;
  readonly order: number;
}

export interface UselessGrant {
  readonly kernel: string;
  readonly cause: "grant-on-generated-name" | "grant-revoked";
  readonly grant: string;
}

export interface PolicyState {
  readonly kernel: string;
  /** In the order granted. Revoked grants are here too. */
  readonly given: readonly Given[];
  /** Each revoked grant and disabled optimisation, with who restricted it first. */
  readonly restricted: ReadonlyMap<string, string>;
  readonly useless: readonly UselessGrant[];
}

export function isGiven({ given }: PolicyState, grant: string): boolean {
  return given.some((one) => one.grant === grant);
}

export function holds(state: PolicyState, grant: string): boolean {
  return isGiven(state, grant) && !state.restricted.has(grant);
}

function uselessGrants(
  kernel: string,
  cause: UselessGrant["cause"],
  given: readonly Given[],
): UselessGrant[] {
  return [...new Set(given.map(({ grant }) => grant))].map((grant) => ({ kernel, cause, grant }));
}

/** `onGeneratedName` are the grants that were made on the kernel's name and do not count. */
export function createState(
  kernel: string,
  given: readonly Given[],
  restricted: ReadonlyMap<string, string>,
  onGeneratedName: readonly Given[],
): PolicyState {
  const revoked = given.filter(({ grant }) => restricted.has(grant));
  return {
    kernel,
    given: given.toSorted((a, b) => a.order - b.order),
    restricted,
    useless: [
      ...uselessGrants(kernel, "grant-on-generated-name", onGeneratedName),
      ...uselessGrants(kernel, "grant-revoked", revoked),
    ],
  };
}

/** Only the grants that every member has, and every restriction that any member has. */
export function fuseStates(
  members: readonly PolicyState[],
  givenTo: (kernel: string) => readonly Given[],
): PolicyState {
  const kernel = members.map((member) => member.kernel).join("+");
  const shared = members
    .flatMap(({ given }) => given)
    .filter(({ grant }) => members.every((member) => isGiven(member, grant)));
  return {
    kernel,
    given: [...new Set(shared)].sort((a, b) => a.order - b.order),
    restricted: new Map(members.flatMap(({ restricted }) => [...restricted])),
    useless: [
      ...members.flatMap(({ useless }) => useless),
      ...uselessGrants(kernel, "grant-on-generated-name", givenTo(kernel)),
    ],
  };
}
