"""Statistical tests and intervals."""

from irbl_lib.stats._calibration import calibration_error
from irbl_lib.stats._comparison import NemenyiResult, friedman, half_width, nemenyi, wilcoxon_holm
from irbl_lib.stats._noisy_risk import corrected_accuracy_scorer, corrected_risk

__all__ = [
    "NemenyiResult",
    "calibration_error",
    "corrected_accuracy_scorer",
    "corrected_risk",
    "friedman",
    "half_width",
    "nemenyi",
    "wilcoxon_holm",
]
