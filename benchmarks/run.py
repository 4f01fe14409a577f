"""Rerun every measurement, on one thread: python benchmarks/run.py [NAME ...]"""

import os
import subprocess
import sys
from pathlib import Path

NAMES = [
    "symbolic_speed",
    "inverse_speed",
    "generated",
    "estimator_speed",
    "reader_speed",
    "features",
    "cutoff_rules",
    "curves",
    "goodness_of_fit",
    "data_forms",
    "levels",
]

if __name__ == "__main__":
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}\n", flush=True)
        script = Path(__file__).with_name(f"{name}.py")
        subprocess.run([sys.executable, script], env=environment, check=True)
