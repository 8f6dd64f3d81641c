"""All that a local worker will import. The server that forks the workers loads it once."""

import gc
import signal

# Ctrl-C reaches this server too, and is for the command to answer.
signal.signal(signal.SIGINT, signal.SIG_IGN)
gc.disable()  # imports make no garbage, and looking for it would take a fifth of their time

import psutil  # noqa: E402, F401
import scipy.special  # noqa: E402, F401

from evenodds.pipeline.sweep import figures, job_folders, measuring, summary  # noqa: E402, F401

gc.freeze()
gc.enable()
