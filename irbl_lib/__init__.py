"""Learning from wrong labels, with a few trusted ones or with none."""

import lazy_loader

__version__ = "0.4.0"

# Each name of `__init__.pyi` is imported on first use, so the methods load without the rest.
__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

__all__ = [
    "GLC",
    "IRBL",
    "RLL",
    "AuditReport",
    "AutoBiquality",
    "BiqualityKFold",
    "CCCNClassifier",
    "CCCNNaiveBayes",
    "Mixed",
    "NaiveBayes",
    "SGDLogistic",
    "TorchClassifier",
    "TrustedOnly",
    "UnlabeledNaiveBayes",
    "UntrustedOnly",
    "audit",
    "audit_file",
    "check_rows",
    "datasets",
    "noise",
    "stats",
]
