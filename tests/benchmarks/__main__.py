"""`make bench`: every benchmark in a process of its own, or those whose name holds one of the given words."""

import subprocess
import sys
from pathlib import Path

names = sorted(path.stem for path in Path(__file__).parent.glob("bench_*.py"))
chosen = [name for name in names if any(word in name for word in sys.argv[1:] or [""])]
failed = []
for name in chosen:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"]).returncode:
        failed.append(name)
if not chosen:
    sys.exit(f"No benchmark fits. They are {', '.join(names)}.")
sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
