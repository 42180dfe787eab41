"""What every estimator around a user's classifier shares: its input, keywords and tags."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import Tags, check_array, get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.validation import check_is_fitted, validate_data

from irbl_lib._utils.fit_params import given_weight, is_routing_on, takes_weights
from irbl_lib._utils.keywords import classifier_name, may_take, require_instance, with_names
from irbl_lib._utils.labels import BiqualityWarning, check_order
from irbl_lib._utils.rows import Carrying, n_rows
from irbl_lib._utils.typing import Array
from irbl_lib._utils.warnings import warn_user


class Wrapper(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """``X`` reaches the wrapped classifier as it came, so that one decides what input is valid.

    So do further keywords to ``fit``, in every inner fit; those by row are cut to its rows.
    """

    _seeds_its_parts = True  # anew for each inner fit, so fit_clone must leave them unseeded
    _columns: Sequence[Any] = ()

    def get_metadata_routing(self) -> MetadataRouter:
        """Keywords that ``fit`` does not name go to the classifiers that request them."""
        learners = {f"classifier_{n}": each for n, each in enumerate(self._classifiers())}
        to_fit = MethodMapping().add(caller="fit", callee="fit")
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        return router.add(method_mapping=to_fit, **learners)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        wrapped = [get_tags(classifier) for classifier in self._classifiers()]
        tags.input_tags.sparse = all(each.input_tags.sparse for each in wrapped)
        tags.input_tags.allow_nan = all(each.input_tags.allow_nan for each in wrapped)
        tags.classifier_tags.multi_class = all(
            getattr(each.classifier_tags, "multi_class", True) for each in wrapped
        )
        return tags

    def _classifiers(self) -> list[Any]:
        """Each classifier that the method fits."""
        raise NotImplementedError

    def _read_rows(
        self, X: Any, y: Any, params: dict[str, Any], **by_row: Any
    ) -> tuple[Any, Array | None]:
        """Forget any earlier fit. Return X, from which rows can be taken, and any weights."""
        for learned in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learned)
        self._check_keywords(params)
        (X,) = indexable(X)
        if not n_rows(X):
            raise ValueError("X has no rows.")
        check_order(X, y=y, **by_row, **with_names(params, "sample_weight"))
        return X, given_weight(self._classifiers(), params, n_rows(X))

    def _keep_columns(self, X: Any, y: Any, classes: Array) -> None:
        validate_data(self, X, y, skip_check_array=True)
        if len(classes) < 2:
            raise ValueError(f"y holds only one class, {classes[0]}; two are needed.")
        self.classes_, self._columns = classes, list(getattr(X, "columns", ()))

    def _carrying(self, X: Any, params: dict[str, Any], weight: Array | None) -> Any:
        """X with the keywords that go to each inner fit."""
        if weight is not None and not is_routing_on():
            self._warn_of_unweighted_fits(weight)
            params = params | {"sample_weight": weight}  # the spelling that reaches every fit
        return Carrying(X, params) if params else X

    def _check_keywords(self, params: dict[str, Any]) -> None:
        for classifier in self._classifiers():
            require_instance(classifier)
        if params and is_routing_on():
            process_routing(self, "fit", **params)  # refuses a keyword that nothing has requested
        for name in params:
            if not any(may_take(classifier, name) for classifier in self._classifiers()):
                raise TypeError(f"The classifier's fit takes no keyword {name!r}.")
        is_weighted = params.get("sample_weight") is not None
        if is_weighted and not any(map(takes_weights, self._classifiers())):
            raise TypeError("The classifier's fit takes no keyword 'sample_weight'.")

    def _warn_of_unweighted_fits(self, weight: Array) -> None:
        unable = [each for each in self._classifiers() if not takes_weights(each)]
        if unable and np.ptp(weight[weight > 0]) > 0:
            warn_user(
                f"{classifier_name(unable[0])}.fit takes no sample_weight, so its fits only leave "
                "out the rows of weight 0.",
                BiqualityWarning,
            )

    def _check_columns(self, X: Any) -> None:
        check_is_fitted(self)
        if hasattr(self, "n_features_in_") and getattr(X, "ndim", 2) == 1:
            check_array(X, dtype=None)  # raises, with the advice to reshape
        validate_data(self, X, skip_check_array=True, reset=False)
        # scikit-learn compares only names that are strings.
        if self._columns and list(getattr(X, "columns", self._columns)) != self._columns:
            raise ValueError("The columns must be those seen in fit, in the same order.")
