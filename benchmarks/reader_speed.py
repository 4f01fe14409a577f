"""The command line's reader against a three-line pandas script, on two million rows.

Each runs in a fresh process, and the best of three counts. Processor time is given for the whole
script, and for the reading alone; memory is the peak of the process, as Linux reports it.

    python benchmarks/reader_speed.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 2_000_000
_HARNESS = """
import re, sys, time, pandas as pd
{setup}
path, start = sys.argv[1], time.process_time()
total = ({statement}).sum()
end = time.process_time()
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(end, end - start, int(peak) / 1024, total)
"""


def measure(statement: str, path: Path, setup: str = "") -> np.ndarray:
    """Seconds in all and for the statement, megabytes, and the sum of what was read."""
    command = [sys.executable, "-c", _HARNESS.format(setup=setup, statement=statement), str(path)]
    return np.min([list(map(float, subprocess.check_output(command).split())) for _ in "123"], 0)


def main() -> None:
    rng = np.random.default_rng(0)
    towns = rng.choice(["Kiel", "Paris", "Heidelberg"], ROWS)
    table = pd.DataFrame({"id": np.arange(ROWS), "town": towns, "y": rng.lognormal(size=ROWS)})
    cases = {
        "one column": (["y"], {}),
        "three columns": (["id", "town", "y"], {}),
        "semicolons": (["id", "town", "y"], {"sep": ";", "decimal": ","}),
        "spaces": (["id", "town", "y"], {"sep": " "}),
    }
    print(f"{'ours / pandas':<15}{'script, s':>22}{'reading, s':>22}{'memory, MB':>22}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name, (columns, options) in cases.items():
            table[columns].to_csv(path, index=False, **options)
            theirs = measure(f"pd.read_csv(path, **{options})['y'].to_numpy()", path)
            setup = "from mellinsym.cli.files.reading import read_column"
            ours = measure("read_column(path, 'y').values", path, setup)
            assert np.isclose(ours[-1], theirs[-1], rtol=1e-12)
            ratios = (
                f"{a:.3g} / {b:.3g} = {a / b:.2f}"
                for a, b in zip(ours[:3], theirs[:3], strict=True)
            )
            print(f"{name:<15}" + "".join(f"{ratio:>22}" for ratio in ratios))


if __name__ == "__main__":
    main()
