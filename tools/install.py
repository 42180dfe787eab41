"""Make a virtual environment, and install into it: ``python3 tools/install.py FOLDER ARGUMENTS``.

The arguments are pip's. This file must run on any Python 3, to tell a wrong one what to do.
"""

import platform
import re
import subprocess
import sys
import venv
from pathlib import Path

OLDEST, NEWEST = (3, 11), (3, 14)
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
REQUIREMENTS = Path(__file__).absolute().parents[1] / "requirements.txt"


def obstacle() -> str:
    """Why the pinned packages cannot be installed here, and what to do; or nothing."""
    if not OLDEST <= sys.version_info[:2] <= NEWEST:
        return (
            "This is Python {}.{}, and the book needs {}.{} to {}.{}. Install one of those and "
            "name it, as in: make book PYTHON=python{}.{}"
        ).format(*sys.version_info[:2], *OLDEST, *NEWEST, *NEWEST)
    if sys.platform == "darwin" and (
        platform.machine() != "arm64" or int(platform.mac_ver()[0].split(".")[0]) < 14
    ):
        return (
            "On a Mac, the book's packages need macOS 14 or later, and a Python for Apple silicon. "
            "Use a Linux container or Binder; or, for the library alone, try: pip install ."
        )
    return ""


def is_of_another_python(folder: Path) -> bool:
    """Such an environment would keep its old interpreter, whichever one ran this script."""
    record = folder / "pyvenv.cfg"
    ours = r"(?m)^version(_info)? = {}\.{}\b".format(*sys.version_info[:2])
    return record.exists() and not re.search(ours, record.read_text("utf-8"))


def programs(folder: Path) -> Path:
    return folder / ("Scripts" if sys.platform == "win32" else "bin")


def install(folder: Path, arguments: "list[str]") -> int:
    afresh = is_of_another_python(folder)
    if afresh:
        print("{} was made with another version of Python, so we make it again.".format(folder))
    # One that exists is left alone: it may be running this script, and Windows locks its files.
    if afresh or not any(programs(folder).glob("pip*")):
        venv.create(folder, clear=afresh, with_pip=True, symlinks=sys.platform != "win32")
    python = programs(folder) / "python"
    pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if sys.platform == "linux":
        # Only here does the usual build bring gigabytes of GPU libraries. What it needs in turn
        # comes from the usual index, since an old pip rejects this one's copies.
        torch = re.findall(r"(?m)^torch==[\d.]+", REQUIREMENTS.read_text("utf-8"))[0] + "+cpu"
        alone = ["--no-deps", "--index-url", CPU_INDEX, "--retries", "1", "--timeout", "15"]
        if subprocess.run([*pip, *alone, torch], capture_output=True).returncode == 0:
            arguments = [*arguments, torch]
        else:
            print(
                "PyTorch's build for CPUs could not be had, so we go on without it. "
                "book/running.md says what that leaves out, and how to add it."
            )
    return subprocess.run([*pip, *arguments]).returncode


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__.splitlines()[0].replace("``", ""))
    sys.exit(obstacle() or install(Path(sys.argv[1]), sys.argv[2:]))
