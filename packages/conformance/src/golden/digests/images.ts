// Written by scripts/write-golden.js.

// prettier-ignore
export const digests: Readonly<Record<string, string>> = {
  "conv f32 over two chunks": "sb1:a675e64a6de9eb2d17a42bab2bffd0280287e6d081c7b7f69ed59ad9ad8e4f81",
  "conv f32 of subnormal products": "sb1:e3c5104200f50f61b817457caa556e42618714d70314c1c392afcd32d1f61df9",
  "conv f32 depthwise, of subnormal products": "sb1:a613352ed6ce9a24964cfee32ae715b3c3f25c33943b05fbdee89946b9c02b3c",
  "convTranspose f32 over two chunks": "sb1:f22056371a5d8937e6baf1ae3ccf55fb1d0409d86493b6c1b5c0a97161a7c901",
  "maxPool f32": "sb1:ae15102de1f034dd3369fe0f7113f425960fcaa3e7df6b963e04a01eee829fa9",
  "averagePool f32": "sb1:3e523829debc8bf48c72b7c0c9f5c0052000a3cbd93c5495e9ad0d454460ec8b",
  "resize f32 linear": "sb1:ec3ef4a35e7d6b4352593c2079924aab7c0a9479e7942f6830f189c11c22664f",
  "resize f32 cubic, with antialiasing": "sb1:9fe4a6288574ceb0c9a879336b4a6b4a4b17472d227dc406b19a5e755757df9a",
};
