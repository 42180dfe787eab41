"""The stored runs in ``notebooks/results``, for ``make reproduce``, ``twenty`` and ``benchmark``.

python tools/stored.py sets FOLDER...       the data sets that those runs used
python tools/stored.py copy WORK FOLDER...  start from the stored fits, unless work has begun
python tools/stored.py keep WORK FOLDER...  store finished runs
"""

import json
import shutil
import sys
from pathlib import Path

from irbl_lib import datasets

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "notebooks/results"
KEPT = ("*.csv", "manifest.json", "gains.png")


def sets(*folders: str) -> None:
    """Without one of them, a study would quietly be stored with fewer sets than it had."""
    manifests = (path for name in folders for path in (RESULTS / name).rglob("manifest.json"))
    used = {name for path in manifests for name in json.loads(path.read_bytes())["data"]}
    print(*sorted(used & set(datasets.catalogue().index)), "irbl-results")


def copy(work: str, *folders: str) -> None:
    for name in folders:
        for manifest in (RESULTS / name).rglob("manifest.json"):
            target = Path(work, manifest.parent.relative_to(RESULTS))
            if not (target / "checkpoint.sqlite").exists():
                shutil.copytree(manifest.parent, target, dirs_exist_ok=True)


def keep(work: str, *folders: str) -> None:
    """A part that did not run, as for want of PyTorch, stays as it is. The checkpoints go last."""
    for name in folders:
        files = [path for pattern in KEPT for path in Path(work, name).rglob(pattern)]
        if not files:
            sys.exit(f"{Path(work, name)} holds no results.")
        for path in (path for path in files if not path.match("stale-*")):
            target = RESULTS / path.relative_to(work)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    for name in folders:
        shutil.rmtree(Path(work, name))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
