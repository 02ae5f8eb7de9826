"""Writes files with NumPy, SciPy and safetensors, and loads the files named on the command line.

Prints, for every file, the shape and the values that those libraries hold for it.
"""

import gzip
import json
import sys
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy
import scipy.io
import scipy.sparse

folder = Path(sys.argv[1])
random = np.random.default_rng(1)
report = {}
metadata = {}


def record(path, array):
    array = array.toarray() if scipy.sparse.issparse(array) else array
    values = np.ascontiguousarray(array, "<f8").tobytes().hex()
    report[str(path)] = {"shape": array.shape, "type": array.dtype.name, "f64": values}


def load_safetensors(path):
    with safetensors.safe_open(path, "np") as opened:
        metadata[str(path)] = opened.metadata()
    for name, tensor in safetensors.deserialize(path.read_bytes()):
        if tensor["dtype"] == "BF16":  # NumPy has no such type
            bits = np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16
            record(f"{path}#{name}", bits.view("<f4").reshape(tensor["shape"]))
        else:
            with safetensors.safe_open(path, "np") as opened:
                record(f"{path}#{name}", opened.get_tensor(name))


for path in map(Path, sys.argv[2:]):
    if path.suffix == ".safetensors":
        load_safetensors(path)
    elif path.suffix == ".npz":
        with np.load(path) as arrays:
            for name in arrays:
                record(f"{path}#{name}", arrays[name])
    elif path.suffix == ".npy":
        record(path, np.load(path))
    elif ".mtx" in path.suffixes:
        record(path, scipy.io.mmread(path, spmatrix=False))
    else:
        record(path, np.loadtxt(path, delimiter="," if ".csv" in path.suffixes else None, ndmin=2))

codes = ["f8", "f4", "f2", "i8", "u8", "i4", "u4", "i2", "u2", "i1", "u1", "b1"]
samples = {code: random.uniform(-100 * (code[0] != "u"), 100, (2, 3, 4)).astype(code) for code in codes}
samples["b1"] = samples["f8"] > 0
for code, sample in samples.items():
    for version, byte_order, order in [(1, "<", "C"), (2, ">", "C"), (3, "<", "F"), (1, ">", "F")]:
        path = folder / f"{code}-{len(report)}.npy"
        with open(path, "wb") as stream:
            np.lib.format.write_array(stream, sample.astype(byte_order + code, order=order), (version, 0))
        record(path, sample)

np.savez(folder / "stored.npz", **samples)
np.savez_compressed(folder / "deflated.npz", **samples)
safetensors.numpy.save_file(samples, folder / "model.safetensors", metadata={"format": "np"})
for container in ["stored.npz", "deflated.npz", "model.safetensors"]:
    for code, sample in samples.items():
        record(f"{folder / container}#{code}", sample)

odd = {name: np.float32([at]) for at, name in enumerate(json.loads((folder / "names.json").read_bytes()))}
np.savez(folder / "odd.npz", **odd)
safetensors.numpy.save_file(odd, folder / "odd.safetensors")

square = random.normal(size=(5, 5)) * (random.random((5, 5)) < 0.6) + 0.0
for symmetry, matrix in {"general": square, "symmetric": square + square.T, "skew-symmetric": square - square.T}.items():
    for layout, stored in {"array": matrix, "coordinate": scipy.sparse.coo_array(matrix)}.items():
        path = folder / f"{layout}-{symmetry}.mtx.gz"
        with gzip.open(path, "wb") as stream:
            scipy.io.mmwrite(stream, stored, symmetry=symmetry)
        record(path, matrix)

for name in ["saved.txt", "saved.txt.gz"]:
    np.savetxt(folder / name, square, header="five by five")
    record(folder / name, square)

wide = random.normal(size=4000) * 10.0 ** random.integers(-9, 6, 4000)
np.save(folder / "wide.npy", wide)
with np.errstate(over="ignore"):
    np.save(folder / "narrow.npy", wide.astype("f2"))

print(json.dumps({"report": report, "metadata": metadata}))
