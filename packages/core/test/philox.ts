// Philox4x32-10 on the host. creation.test.ts holds it to Random123's known answers.

export function philox(counter: readonly number[], key: readonly number[]): number[] {
  let [a = 0n, b = 0n, c = 0n, d = 0n, low = 0n, high = 0n] = [...counter, ...key].map(BigInt);
  const word = (value: bigint) => BigInt.asUintN(32, value);
  for (let round = 0; round < 10; round++) {
    const [first, second] = [0xd2511f53n * a, 0xcd9e8d57n * c];
    [a, b, c, d] = [(second >> 32n) ^ b ^ low, word(second), (first >> 32n) ^ d ^ high, word(first)];
    [low, high] = [word(low + 0x9e3779b9n), word(high + 0xbb67ae85n)];
  }
  return [a, b, c, d].map(Number);
}
