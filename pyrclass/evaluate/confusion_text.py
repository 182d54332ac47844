"""A confusion matrix as caret prints it."""

from __future__ import annotations

import numpy as np

from pyrclass.core.r_format import format_number, format_numbers, format_p_values, r_round
from pyrclass.core.r_print import text_matrix

_DIGITS = 4
HIDDEN_BY_MODE = {
    "sens_spec": ["Precision", "Recall", "F1"],
    "prec_recall": ["Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"],
    "everything": [],
}
# R shows NaN where these divide 0 by 0, and NA where what they are made of is itself undefined.
_MADE_OF = {
    "Pos Pred Value": ["Sensitivity", "Specificity"],
    "Neg Pred Value": ["Sensitivity", "Specificity"],
    "F1": ["Precision", "Recall"],
}
_GAP = ("", "")


def class_titles(labels: list[str]) -> list[str]:
    return [f"Class: {label}" for label in labels]


def confusion_text(
    counts: np.ndarray,
    labels: list[str],
    positive: int,
    overall: list[float],
    by_class: dict[str, np.ndarray],
    mode: str,
) -> str:
    width = len(str(counts.max()))
    cells = [[f"{count:{width}}" for count in column] for column in counts.T]
    table = text_matrix(labels, labels, cells, ("Prediction", "Reference"))
    head = f"Confusion Matrix and Statistics\n\n{table}\n"
    shown = [name for name in by_class if name not in HIDDEN_BY_MODE[mode]]
    lines = _overall_lines(overall)
    if len(labels) == 2:
        lines += [_GAP, *zip(shown, _class_texts(by_class, positive, shown), strict=True)]
        return head + _two_columns([*lines, _GAP, ("'Positive' Class", labels[positive]), _GAP])
    columns = [_class_texts(by_class, code, shown) for code in range(len(labels))]
    return (
        f"{head}\nOverall Statistics\n{_two_columns(lines)}\n\nStatistics by Class:\n\n"
        + text_matrix(shown, class_titles(labels), columns)
    )


def _overall_lines(overall: list[float]) -> list[tuple[str, str]]:
    accuracy, kappa, low, high, majority = (
        format_number(value, 15, nan="NaN") for value in r_round(overall[:5], _DIGITS)
    )
    p_accuracy, p_symmetry = format_p_values(overall[5:], _DIGITS)
    return [
        ("Accuracy", accuracy),
        ("95% CI", f"({low}, {high})"),
        ("No Information Rate", majority),
        ("P-Value [Acc > NIR]", p_accuracy),
        _GAP,
        ("Kappa", kappa),
        _GAP,
        ("Mcnemar's Test P-Value", p_symmetry),
    ]


def _class_texts(by_class: dict[str, np.ndarray], code: int, shown: list[str]) -> list[str]:
    figures = [by_class[name][code] for name in shown]
    texts = dict(zip(shown, format_numbers(figures, _DIGITS, pad=False), strict=True))
    for name, parts in _MADE_OF.items():
        if texts.get(name) == "NA" and not any(np.isnan(by_class[part][code]) for part in parts):
            texts[name] = "NaN"
    return _right_aligned(list(texts.values()))


def _right_aligned(texts: list[str]) -> list[str]:
    width = max(map(len, texts))
    return [text.rjust(width) for text in texts]


def _two_columns(lines: list[tuple[str, str]]) -> str:
    names = _right_aligned([f"{name} :" if name else "" for name, _ in lines])
    return text_matrix([""] * len(lines), ["", ""], [names, [t for _, t in lines]], right=False)
