// Written by scripts/write-golden.js.

// prettier-ignore
export const digests: Readonly<Record<string, string>> = {
  "mean f16 over two runs of axes": "sb1:6075f40123f788f1fec81b5c2e725f907835addf5a9c0a823c20cd144ac5b77b",
  "prod f32": "sb1:7741c854ec1ae49cbadd5f9fa0b7813441fe5636471f7361556c7ee4ae7e0b97",
  "prod f32 at edges": "sb1:76d0db7415b4c86438f54841b0c9346b93db1809b2daadc610e8f33d35c3c708",
  "any f32 of columns": "sb1:8b2f98118fb5c866169c588416eb135b263dab9f77f4d117e182563447546d46",
  "all f32 of columns": "sb1:0db2677225e346108f49b3688017fc9d3f7f47320b5e39886296fd0c2cfc81cf",
  "variance f32": "sb1:c232a3446fd07c95cee98b5ba11e3222c8439022fe0e7dae1939e77a536027f4",
  "variance f32 at edges": "sb1:7b61e017afaac8205b8376e13600cda617af606c949b3f7987fd32452f6f92d5",
  "variance f32 among subnormals": "sb1:a626ebb9db7b4a0f00d2f516c0744bfb6d72952f88a0866b0aeaf8bbb84fcd56",
  "std f32 of rows": "sb1:70b6fbcbf497d13d57b4341e71ca40fdb392a6d394d1982688ebed71407aabd2",
  "std f64 of columns": "sb1:6a9ca6199ba65df3838cf111df9104b4df91173fb51513fa4c1248d6e2b22976",
  "norm f32": "sb1:a2041585c626d90697291bf4c3576af6f14a2ae909e0ecddea3015724c3308b0",
  "norm f32 at edges": "sb1:451130191bd0caa49c8428dc459ca64954085497fbe90d2e5eb3df85df871ca8",
  "norm f32 among subnormals": "sb1:00f7bbc4c6037dbeec0fb0536f051f70910a00c5c1f4c67db7a8fab8fcdfd3f7",
  "logSumExp f32": "sb1:528943da8c892a0a4c03e113d16f7431981da12766cd1d5d9d9e1707f900ece8",
  "logSumExp f32 at edges": "sb1:667591f8d816683ec0e464e527ae836b5752ffe53d302e4408c9d3129ceefa9e",
  "cumsum f32": "sb1:bba9767326e7a725760bf45bfa1eda6060ac6318391e0f13040043a30f544857",
  "cumsum f32 among subnormals": "sb1:d09671e49996583cd028bdb9025cc2231a4107d08ec0ff34b12ce700b402a23d",
  "cumprod f32 of columns": "sb1:4c75de75a7796e2c4d48bb38d3753c41a7e1aed817cc1e33eb48056260a92683",
  "sort f32": "sb1:2fb4454bade17ef32469a3f9b3db794afe865b9a8419050e2f2b38d0f194b5fa",
  "argsort f32": "sb1:1ab208f8b6da43552b08cf3498d00946ad44f7ea3aa042e493381db6569d95e0",
  "einsum f32": "sb1:e303e79b3e06772456676a15d6cad47da02a9b5006cdcabaa060bcd0528f0a7b",
};
