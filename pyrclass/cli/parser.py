"""The command's arguments and help."""

from __future__ import annotations

import argparse
import ast
import importlib.metadata
from typing import Any, NoReturn

from pyrclass.models import MODELS

_R_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None}
_MODEL_NAMES = ", ".join(MODELS)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"pyrclass: error: {message}. See {self.prog} --help.\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="pyrclass",
        description="R's classifiers on CSV files, with R's results seed for seed.",
        epilog="Each command has its own --help, with an example.",
    )
    version = f"pyrclass {importlib.metadata.version('pyrclass')}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add in (_add_fit, _add_predict, _add_compare, _add_check):
        add(commands)
    _command(commands, "doctor", "report whether R and its packages can be used", "")
    return parser


def _command(commands: Any, name: str, summary: str, example: str) -> argparse.ArgumentParser:
    return commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=f"example:\n  pyrclass {name} {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def _add_fit(commands: Any) -> None:
    example = "rpart 'Species ~ .' iris.csv --set cp=0.05 --seed 1 -o iris.pyrclass"
    parser = _command(commands, "fit", "fit a model, print it and save it", example)
    _add_model(parser)
    _add_engine(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="save the fit here")
    parser.add_argument(
        "--no-training-data", action="store_true", help="leave the training rows out of the file"
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="do not print the fit")


def _add_predict(commands: Any) -> None:
    example = "iris.pyrclass new.csv --type prob -o predictions.csv"
    parser = _command(commands, "predict", "predict the rows of a file, as CSV", example)
    parser.add_argument("fit", metavar="FIT", help="a file from 'pyrclass fit' or R's saveRDS")
    _add_data(parser)
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--type", help="prob, or another type that the model's predict has")
    output.add_argument(
        "--augment", action="store_true", help="write the data, classes and probabilities together"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write here, not to the terminal")


def _add_compare(commands: Any) -> None:
    example = "'Species ~ .' iris.csv --models lda rpart knn --set knn.k=5 --seed 1"
    parser = _command(commands, "compare", "cross-validate models on the same folds", example)
    _add_formula(parser)
    _add_data(parser)
    parser.add_argument(
        "--models", nargs="+", required=True, choices=MODELS, metavar="MODEL", help=_MODEL_NAMES
    )
    _add_settings(parser, "--set", "an argument of one model, as rpart.cp=0.05")
    parser.add_argument("--folds", type=int, default=10, metavar="K", help="default: 10")
    _add_engine(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="also write the table here, as CSV")


def _add_check(commands: Any) -> None:
    summary = "fit with R and natively, and fail unless the two agree"
    _add_model(_command(commands, "check", summary, "rpart 'Species ~ .' iris.csv --seed 1"))


def _add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", choices=MODELS, metavar="MODEL", help=_MODEL_NAMES)
    _add_formula(parser)
    _add_data(parser)
    _add_settings(parser, "--set", "an argument of the model, as cp=0.05")


def _add_formula(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("formula", metavar="FORMULA", help="as in R, in quotes: 'y ~ . - id'")


def _add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a CSV file, or a data frame in an .rds file")
    _add_settings(parser, "--csv", "an argument of read_csv, as header=False or 'na_strings=?'")
    parser.add_argument("--seed", type=int, metavar="N", help="as R's set.seed(N)")


def _add_engine(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=("auto", "native", "r"),
        default="auto",
        help="auto, the default, takes R if it can be used",
    )


def _add_settings(parser: argparse.ArgumentParser, option: str, meaning: str) -> None:
    parser.add_argument(
        option,
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"{meaning}; can be repeated",
    )


def _setting(text: str) -> tuple[str, Any]:
    """The value is a Python literal, TRUE, FALSE or NULL, or else the text as it stands."""
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    try:
        return name, _R_CONSTANTS[value] if value in _R_CONSTANTS else ast.literal_eval(value)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return name, value
