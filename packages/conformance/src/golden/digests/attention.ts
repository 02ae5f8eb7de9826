// Written by scripts/write-golden.js.

// prettier-ignore
export const digests: Readonly<Record<string, string>> = {
  "attention f32 causal": "sb1:783ebb726e1d01e3f826b5cc24917e3893a85274e40fabc59a21cd027b78f90c",
  "attention f32 of one token": "sb1:d33e9d9081d05398ae0ba652b6873c2cfc76b03e308af74e2456d70eff92f751",
  "attention f32 with widely spread weights": "sb1:527280b048715947aadd78b5ee8c2ca86942455414f56a7d9fc7fcb12d53382e",
  "attention f32 with subnormal products": "sb1:a05576b17b8ea37938b8b6c066b3fb93e5917143614fe0e1be5052da58478aa3",
  "attention f32 with subnormal values": "sb1:f92568b339672bd479330f91a4bc16745e0fad5c569f4f439be6cd3cd17bed44",
  "rotary f32": "sb1:3510a3ac0e02504163e84068bfe5691e7a28daae9ee98e7214e9248c2954b483",
};
