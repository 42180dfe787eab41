"""Tables as people have them."""

import csv

import numpy as np
import pandas as pd
import pytest

from irbl_lib import audit, audit_file, datasets
from irbl_lib.tables import read_table


def blobs(n_classes, size=600):
    """Columns, true classes, and a function that spoils a fifth of those."""
    rng = np.random.default_rng(0)
    true = rng.integers(n_classes, size=size)
    X = pd.DataFrame(3 * rng.normal(size=(n_classes, 4))[true] + rng.normal(size=(size, 4)))

    def spoiled():
        return np.where(rng.random(size) < 0.2, rng.integers(n_classes, size=size), true)

    return X.add_prefix("x"), true, spoiled


def used(X, y, **options):
    report = audit(X, y, estimator="linear", random_state=0, **options)
    return set(report.model[0].roles), " ".join(report.notes)


def test_a_copy_of_sixty_classes_under_other_names_is_left_out():
    X, _, spoiled = blobs(60, 900)
    y = spoiled()
    columns, notes = used(X.assign(topic=[f"asks about matter {code * 7}" for code in y]), y)
    assert columns == set(X)
    assert "'topic': a copy" in notes


@pytest.mark.parametrize("kind", [int, bool, str])
@pytest.mark.parametrize("drop_first", [False, True])
def test_a_column_for_each_class_is_left_out(drop_first, kind):
    X, _, spoiled = blobs(5)
    y = spoiled()
    columns, notes = used(
        X.join(pd.get_dummies(y, prefix="is", drop_first=drop_first).astype(kind)), y
    )
    assert columns == set(X)
    assert "'is_4': one for each class" in notes


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("form", ["raters", "coded", "people", "counts", "shares", "one count"])
def test_the_columns_that_the_label_was_voted_from_are_left_out(form, n_classes):
    n_classes = 2 if form == "one count" else n_classes
    X, _, spoiled = blobs(n_classes)
    votes = np.column_stack([spoiled() for _ in range(7 if form == "one count" else 3)])
    counts = (votes[:, :, None] == np.arange(n_classes)).sum(axis=1)
    X["flag"] = (X["x0"] > 0) * 1  # a real column that looks like a rater's
    more = {
        "raters": lambda: pd.DataFrame(votes).add_prefix("rater_"),
        "coded": lambda: pd.DataFrame(votes + 11).add_prefix("rater_"),
        "people": lambda: pd.DataFrame(votes, columns=["north", "south", "west"]),
        "counts": lambda: pd.DataFrame(counts).add_prefix("votes "),
        "shares": lambda: pd.DataFrame(counts / 3).round(2).add_prefix("share "),
        "one count": lambda: pd.DataFrame({"yes": counts[:, 1]}),
    }[form]()
    columns, notes = used(X.join(more), counts.argmax(axis=1))
    assert columns == set(X)
    assert repr(more.columns[-1]) in notes


@pytest.mark.parametrize(
    "name", ["breast", "house_votes", "tic_tac_toe", "balance_scale", "german"]
)
def test_no_real_column_is_taken_for_a_vote_or_an_item(name):
    data = datasets.load(name)
    _, notes = used(data.data, pd.factorize(data.target)[0])
    assert "of these" not in notes
    assert "for each class" not in notes
    assert "annotation" not in notes


def test_a_row_for_each_annotation_is_recognised_and_an_item_is_held_out_whole():
    rng = np.random.default_rng(0)
    items = pd.DataFrame(rng.normal(size=(200, 3))).add_prefix("x").assign(item_id=range(200))
    own = rng.integers(2, size=200)  # which no column tells
    table = pd.concat([items.assign(rater=name) for name in "abc"], ignore_index=True)
    y = np.tile(own, 3) ^ (rng.random(600) < 0.05)
    answers = np.where(rng.random(600) < 0.5, np.tile(own, 3), None)
    report = audit(table, y, estimator="trees", verified=answers, random_state=0)
    assert "a row for each annotation" in " ".join(report.notes)
    assert report.comparison["score"].max() < 0.65


@pytest.mark.parametrize("form", [str, list, np.array, lambda row: str(np.array(row))])
def test_a_vector_in_a_cell_is_read_as_numbers(form):
    X = np.random.default_rng(0).normal(size=(900, 4))
    table, y = pd.DataFrame({"vector": [form(row) for row in X.tolist()]}), X[:, 1] > X[:, 2]
    assert audit(table[:600], y[:600], random_state=0).model.score(table[600:], y[600:]) > 0.95


@pytest.mark.parametrize(
    ("last", "cause"), [("[1, 2]", "lengths differ"), ("[1, ..., 2]", "not all are whole")]
)
def test_a_broken_vector_is_named(last, cause):
    table = pd.DataFrame({"v": [f"[{row}, 0.5, -1]" for row in range(99)] + [last]})
    with pytest.raises(ValueError, match=f"'v' holds lists of numbers, and .*{cause}"):
        audit(table, np.arange(100) % 2)


@pytest.mark.parametrize(
    "labels",
    [["a#b", "b#a", "c"], ["a", "b", "a;z"], ["a", "b", "a, b"], ["['a']", "['b']", "['a', 'b']"]],
    ids=str,
)
def test_several_labels_in_a_cell_are_refused(labels, tmp_path):
    X, true, _ = blobs(3, 90)
    y = np.array(labels)[true]
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(ValueError, match="one label a row"):
        audit(X, y)
    with pytest.raises(ValueError, match=r"one label a row.*--class"):
        audit_file(tmp_path / "t.csv", "y", out=tmp_path / "out")
    assert (
        len(audit_file(tmp_path / "t.csv", "y", out=tmp_path / "out", classes=labels).counts) == 3
    )


@pytest.mark.parametrize(
    "labels", [["Sci/Tech", "World", "R&D"], ["1", "1,5", "5"], ["C", "C++", "C#"]], ids=str
)
def test_a_class_with_a_sign_in_its_name_is_one_label(labels):
    X, true, _ = blobs(3, 90)
    assert len(audit(X, np.array(labels)[true], estimator="linear").counts) == 3


@pytest.mark.parametrize("lines", [True, False])
def test_json_is_named(tmp_path, lines):
    blobs(2)[0].assign(y=1).to_json(tmp_path / "t", orient="records", lines=lines)
    with pytest.raises(ValueError, match="is JSON or JSON Lines"):
        read_table(tmp_path / "t", "y")


@pytest.mark.parametrize("separator", " \t,")
def test_rs_table_gives_the_clean_result(tmp_path, separator):
    X, true, _ = blobs(2, 50)
    table = X.assign(note="two words", y=np.array(["no", "yes"])[true]).sample(
        frac=1, random_state=0
    )
    table.to_csv(tmp_path / "clean.csv", index=False)
    table.rename(str).to_csv(
        tmp_path / "r.txt", sep=separator, index_label=False, quoting=csv.QUOTE_NONNUMERIC
    )
    clean, theirs = (read_table(tmp_path / name, "y") for name in ("clean.csv", "r.txt"))
    pd.testing.assert_frame_equal(theirs.data, clean.data)
    assert theirs.target.equals(clean.target)


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("row_names", [True, False])
def test_rs_quotation_marks_and_backslashes_stay_in_their_cells(tmp_path, separator, row_names):
    notes = [f'a "new" file in C:\\data, number "{row}"' for row in range(20)]
    rows = [[str(row), note, "ab"[row % 2]][not row_names :] for row, note in enumerate(notes)]
    quoted = [['"' + cell.replace('"', '\\"') + '"' for cell in row] for row in rows]
    lines = [separator.join(row) for row in [['"note"', '"y"'], *quoted]]
    (tmp_path / "r.txt").write_text("\n".join(lines))
    assert read_table(tmp_path / "r.txt", "y").data["note"].tolist() == notes


def test_a_kept_column_of_single_words_is_used():
    X, _, spoiled = blobs(2)
    assert (
        "word" in used(X.assign(word=[f"w{row}" for row in range(600)]), spoiled(), keep="word")[0]
    )


def test_with_a_repeated_index_results_and_answers_go_by_position():
    X, true, spoiled = blobs(2)
    X, y = X.set_axis(np.arange(600) % 300), spoiled()
    batch = audit(X, y, estimator="linear", random_state=0).next_batch(50).set_index("position")
    answers = pd.Series(true[batch.index], batch.index)
    report = audit(X, y, estimator="linear", verified=answers, targeted=batch["targeted"])
    joined = X.assign(**report.corrected)
    assert joined["given"].tolist() == y.tolist()
    assert np.flatnonzero(joined["source"] == "verified").tolist() == sorted(batch.index)
    with pytest.raises(ValueError, match=r"index of X repeats.*'position'"):
        audit(X, y, verified=answers.set_axis(X.index[batch.index]))
