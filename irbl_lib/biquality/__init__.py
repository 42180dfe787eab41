"""Learning from a few trusted labels and many untrusted ones."""

from irbl_lib._utils.labels import BiqualityWarning
from irbl_lib.biquality._auto import AutoBiquality
from irbl_lib.biquality._baselines import RLL, Mixed, TrustedOnly, UntrustedOnly
from irbl_lib.biquality._by_class import as_if_random
from irbl_lib.biquality._calibration import fit_calibrated
from irbl_lib.biquality._glc import GLC
from irbl_lib.biquality._irbl import IRBL
from irbl_lib.biquality._split import BiqualityKFold

__all__ = [
    "GLC",
    "IRBL",
    "RLL",
    "AutoBiquality",
    "BiqualityKFold",
    "BiqualityWarning",
    "Mixed",
    "TrustedOnly",
    "UntrustedOnly",
    "as_if_random",
    "fit_calibrated",
]
