# Fits a line to noisy points in two ways: by QR, and by the normal equations.
version: 1
name: Least squares
inputs:
  x: { random: uniform, shape: [200, 1], seed: 1 }
  noise: { random: normal, shape: [200, 1], seed: 2 }
  line: { values: [[3], [-1]] }
steps:
  - { name: design, op: pad, args: [x, [[0, 0], [0, 1]]], value: 1 }
  - { name: y, op: matmul, args: [design, line], c: noise, beta: 0.1 }
  - { name: factors, op: qr, args: [design] }
  - { name: projected, op: matmul, args: [factors.q, y], transposeA: true }
  - { name: byQr, op: solveTriangular, args: [factors.r, projected], lower: false }
  - { name: gram, op: matmul, args: [design, design], transposeA: true }
  - { name: moments, op: matmul, args: [design, y], transposeA: true }
  - { name: byNormalEquations, op: solve, args: [gram, moments] }
outputs:
  byQr:
  byNormalEquations:
