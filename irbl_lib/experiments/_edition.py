"""Which code of this library computes a result: a version's own, or an edited copy of it."""

import hashlib
from functools import cache
from pathlib import Path

import irbl_lib

_PACKAGE = Path(irbl_lib.__file__).parent
_COMPUTE_NO_RESULT = ("cli", "plots")
SEAL = _PACKAGE / "experiments" / "seal.txt"  # the hash of the version's own code: `make seal`


def edition() -> str:
    """The version, with a hash of the code if that is not the version's own: ``0.4.0+3fa0…``."""
    is_sealed = code_hash() == SEAL.read_text(encoding="utf-8").strip()
    return irbl_lib.__version__ if is_sealed else f"{irbl_lib.__version__}+{code_hash()}"


@cache
def code_hash() -> str:
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("*.py")):
        if not name.startswith(_COMPUTE_NO_RESULT) and "/." not in f"/{name}":
            digest.update((_PACKAGE / name).read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:12]
