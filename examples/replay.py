"""Print a pose file as the lines that `jointwise stream` reads.

python examples/replay.py RECORDING | jointwise stream MODEL
"""

import json
import signal
import sys

import numpy as np

import jointwise as jw

if hasattr(signal, "SIGPIPE"):  # end quietly when the reader does
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)

clip = jw.read(sys.argv[1])
seconds = clip.frame_edges()
for frame, people in enumerate(clip.trusted()):
    positions = np.where(np.isnan(people), None, people).tolist()
    print(json.dumps({"positions": positions, "time": None if seconds is None else seconds[frame]}), flush=True)
