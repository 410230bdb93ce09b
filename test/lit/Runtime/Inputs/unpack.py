"""Usage: unpack.py FILE FOLDER  Reads a single file as docs/bundle-format.md specifies it."""

import json
import pathlib
import sys

single, folder = pathlib.Path(sys.argv[1]).read_bytes(), pathlib.Path(sys.argv[2])
length = int.from_bytes(single[:8], "little")
assert length % 8 == 0
header, data = json.loads(single[8 : 8 + length]), single[8 + length :]
assert header["manifest.json"]["data_offsets"][0] == 0
folder.mkdir()
for name, tensor in header.items():
    start, end = tensor["data_offsets"]
    assert (tensor["dtype"], tensor["shape"]) == ("U8", [end - start])
    (folder / name).write_bytes(data[start:end])
assert sum(tensor["shape"][0] for tensor in header.values()) == len(data)
