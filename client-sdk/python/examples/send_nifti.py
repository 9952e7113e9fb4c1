"""Sends a recorded run as fast as the daemon takes it: python send_nifti.py RUN [HOST:PORT]"""

import sys

import nibabel

import boldloop

image = nibabel.load(sys.argv[1])
with boldloop.Sender(boldloop.Scan.of(image), *sys.argv[2:]) as sender:
    sender.send(image)
print(sender.receipt)
