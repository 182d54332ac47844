"""What each command does."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import pandas as pd

import pyrclass as rc
from pyrclass.cli.output import check_output, write_csv
from pyrclass.core.errors import ArgumentError, DataError, FileError, PyrclassError, listing
from pyrclass.io.files import reading
from pyrclass.models import MODELS


def fit(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.data)
    options = {"engine": arguments.engine, "seed": arguments.seed} | dict(arguments.set)
    fitted = MODELS[arguments.model].function(arguments.formula, _data(arguments), **options)
    if arguments.output:
        rc.save(fitted, arguments.output, training_data=not arguments.no_training_data)
    if not arguments.quiet:
        print(fitted)


def predict(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.fit, arguments.data)
    fitted = _saved_fit(arguments.fit)
    # In a few rows, labels such as 01 or F would pass for numbers or logicals.
    labelled = [
        variable.name
        for variable in fitted.design.variables
        if variable.categories is not None
        and not variable.expression
        and pd.api.types.is_string_dtype(variable.categories)
    ]
    data = _data(arguments, labelled)
    if arguments.augment:
        table = fitted.augment(data, seed=arguments.seed)
    else:
        table = pd.DataFrame(fitted.predict(data, arguments.type, seed=arguments.seed))
    write_csv(table, arguments.output, row_names=not isinstance(data.index, pd.RangeIndex))


def compare(arguments: Namespace) -> None:
    check_output(arguments.output, arguments.data)
    options: dict[str, dict[str, Any]] = {name: {} for name in arguments.models}
    for setting, value in arguments.set:
        model, _, name = setting.partition(".")
        if model not in options or not name:
            raise ArgumentError(
                f"--set {setting} must begin with one of {listing(options)} and a dot, as in "
                "rpart.cp=0.05."
            )
        options[model][name] = value
    models = {name: rc.workflow(name, **options[name]) for name in options}
    comparison = rc.compare_models(
        models,
        arguments.formula,
        _data(arguments),
        folds=arguments.folds,
        engine=arguments.engine,
        seed=arguments.seed,
    )
    if arguments.output:
        write_csv(comparison.summary.reset_index(), arguments.output, row_names=False)
    print(comparison)


def check(arguments: Namespace) -> None:
    options = {"seed": arguments.seed} | dict(arguments.set)
    comparison = rc.compare_engines(arguments.model, arguments.formula, _data(arguments), **options)
    print(comparison)
    if not comparison.equal:
        raise PyrclassError(f"The engines differ, first in {comparison.first_difference}")


def doctor(arguments: Namespace) -> None:
    print(rc.doctor())


def _data(arguments: Namespace, factors: list[str] | None = None) -> pd.DataFrame:
    if arguments.data.lower().endswith(".rds"):
        if not isinstance(frame := rc.read_rds(arguments.data), pd.DataFrame):
            raise DataError(f"{arguments.data} holds a model, where the data were expected.")
        return frame
    options = dict(arguments.csv)
    if factors and isinstance(given := options.get("col_classes", {}), dict):
        options["col_classes"] = dict.fromkeys(factors, "factor") | given
    try:
        return rc.read_csv(arguments.data, **options)
    except FileError as problem:
        hint = " Here, give each argument as --csv NAME=VALUE." if "=" in str(problem) else ""
        raise FileError(f"{problem}{hint}") from None


def _saved_fit(path: str) -> rc.Fit[Any]:
    with reading(path) as file:
        is_ours = file.read(2) == b"PK"
    fitted = rc.load(path) if is_ours or path.endswith(".pyrclass") else rc.read_rds(path)
    if isinstance(fitted, pd.DataFrame):
        raise DataError(f"{path} holds data, where a model was expected.")
    return fitted
