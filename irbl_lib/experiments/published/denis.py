"""Figures published by Denis, Magnan and Ralaivola. None of them is ours.

Source: the slides of "Apprentissage de classifieurs naïfs de Bayes à partir de données soumises à
un bruit de classification conditionnel à chaque classe", CAp 2006 and ICML 2006.
"""

import pandas as pd

RATES = (0.2, 0.5)  # η⁰ and η¹, in every noisy experiment

_DATASETS = {
    "house_votes": (433, 16, "2"),
    "tic_tac_toe": (958, 9, "3"),
    "hepatitis": (155, 19, "2 to 10"),
    "breast_cancer_ljubljana": (286, 9, "2 to 11"),
    "breast_cancer_wisconsin": (699, 9, "10"),
    "balance_scale": (576, 4, "5"),
}
_METHODS = ("MC", "NB", "NB-CCCN", "NB-CCCN-EM")
_RESULTS = {
    ("house_votes", "clean"): [
        (0.62,), (0.904, -3134), (0.916, -3035, 0.02, 0.08), (0.882, -2915, 0.04, 0.20),
    ],
    ("house_votes", "noisy"): [
        (0.38,), (0.866, -4130), (0.900, -3037, 0.33, 0.58), (0.873, -3041, 0.20, 0.56),
    ],
    ("tic_tac_toe", "clean"): [
        (0.65,), (0.697, -8726), (0.682, -8854, 0.09, 0.19), (0.697, -8726, 0.00, 0.00),
    ],
    ("tic_tac_toe", "noisy"): [
        (0.35,), (0.562, -8828), (0.664, -8818, 0.24, 0.62), (0.587, -8815, 0.21, 0.56),
    ],
    ("hepatitis", "clean"): [
        (0.79,), (0.827, -1982), (0.850, -2416, 0.31, 0.03), (0.770, -1902, 0.50, 0.03),
    ],
    ("hepatitis", "noisy"): [
        (0.21,), (0.590, -2095), (0.811, -2273, 0.25, 0.55), (0.758, -1946, 0.29, 0.45),
    ],
    ("breast_cancer_ljubljana", "clean"): [
        (0.70,), (0.730, -2520), (0.760, -2682, 0.06, 0.20), (0.718, -2448, 0.13, 0.27),
    ],
    ("breast_cancer_ljubljana", "noisy"): [
        (0.30,), (0.581, -2573), (0.732, -2623, 0.19, 0.59), (0.722, -2479, 0.33, 0.56),
    ],
}  # fmt: skip


def datasets() -> pd.DataFrame:
    """The six data sets that the slides list: rows, attributes, and the values of an attribute."""
    columns = ["rows", "attributes", "values"]
    return pd.DataFrame.from_dict(_DATASETS, orient="index", columns=columns)


def results() -> pd.DataFrame:
    """The two UCI tables, indexed by data set, labels (clean or noisy) and method.

    The slides show no results for Wisconsin or Balance Scale.
    """
    columns = ("accuracy", "likelihood", "eta0", "eta1")
    cells = {
        (*key, method): dict(zip(columns, cell, strict=False))
        for key, row in _RESULTS.items()
        for method, cell in zip(_METHODS, row, strict=True)
    }
    return pd.DataFrame.from_dict(cells, orient="index").rename_axis(
        ["dataset", "labels", "method"]
    )
