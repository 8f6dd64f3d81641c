"""All that a local worker will import. The server that forks the workers loads it once."""

import gc
import signal

from evenodds.pipeline.sweep.workers import RARE_COLLECTION

# Ctrl-C reaches this server too, and is for the command to answer.
signal.signal(signal.SIGINT, signal.SIG_IGN)
gc.set_threshold(RARE_COLLECTION)

import psutil  # noqa: E402, F401
import scipy.special  # noqa: E402, F401

from evenodds.pipeline.sweep import figures, job_folders, measuring, summary  # noqa: E402, F401

gc.freeze()
