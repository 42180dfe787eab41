# The names of the package, for editors and type checkers. `__init__.py` reads this list too.
from . import biquality as biquality
from . import datasets as datasets
from . import experiments as experiments
from . import learners as learners
from . import naive_bayes as naive_bayes
from . import noise as noise
from . import plots as plots
from . import stats as stats
from . import tables as tables
from ._audit import AuditReport as AuditReport
from ._audit import audit as audit
from ._audit import audit_file as audit_file
from ._audit import check_rows as check_rows
from .biquality import GLC as GLC
from .biquality import IRBL as IRBL
from .biquality import RLL as RLL
from .biquality import AutoBiquality as AutoBiquality
from .biquality import BiqualityKFold as BiqualityKFold
from .biquality import Mixed as Mixed
from .biquality import TrustedOnly as TrustedOnly
from .biquality import UntrustedOnly as UntrustedOnly
from .cccn import CCCNClassifier as CCCNClassifier
from .learners import SGDLogistic as SGDLogistic
from .learners import TorchClassifier as TorchClassifier
from .naive_bayes import CCCNNaiveBayes as CCCNNaiveBayes
from .naive_bayes import NaiveBayes as NaiveBayes
from .naive_bayes import UnlabeledNaiveBayes as UnlabeledNaiveBayes

__version__: str
