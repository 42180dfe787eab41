"""scikit-learn's logistic regression, as every version that we support computes it alike."""

from sklearn.linear_model import LogisticRegression


def logistic(C, **settings):
    """From version 1.10 on, the penalty is `alpha`, which is 1 / C."""
    model = LogisticRegression(**settings)
    return model.set_params(**({"alpha": 1 / C} if "alpha" in model.get_params() else {"C": C}))


class ScoresOnly(LogisticRegression):
    """Calibrated on its scores, as ours are. Version 1.10 takes probabilities if there are any."""

    @property
    def predict_proba(self):
        raise AttributeError("predict_proba")
