"""Run a stage with the code beside this file.

Python puts a script's folder first on its path, so a DVC experiment in a temporary copy runs its
own commit's code, and not that of the workspace in which evenodds is installed.
"""

from evenodds.stages.__main__ import main

main()
