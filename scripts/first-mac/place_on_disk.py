"""Prints where on a Mac's disk a file begins. A clone begins where its original did."""

import fcntl
import os
import struct
import sys

# From sys/fcntl.h. struct log2phys is packed: flags, contiguous bytes, offset on the device.
F_LOG2PHYS = 49
LOG2PHYS = struct.Struct("=Iqq")

with open(sys.argv[1], "rb") as file:
    os.fsync(file.fileno())
    _, _, offset = LOG2PHYS.unpack(fcntl.fcntl(file, F_LOG2PHYS, bytes(LOG2PHYS.size)))
if offset <= 0:
    sys.exit("The file has no place on the disk yet.")
print(offset)
