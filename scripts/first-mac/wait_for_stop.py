"""Starts a worker in a session of its own, writes both process ids to a file, and waits."""

import os
import subprocess
import sys
import time
from pathlib import Path

worker = subprocess.Popen(["sleep", "300"], start_new_session=True)
Path(sys.argv[1]).write_text(f"{os.getpid()},{worker.pid}")
time.sleep(300)
