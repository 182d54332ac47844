"""Write the saved models that tests/io/saved lacks: `python -m tests.io.write_saved`.

A file that is there is never written again, since it stands for what a release saved. Models are
fitted through R where they can be, so that the stored predictions are R's own.
"""

import json
import sys
from pathlib import Path

import pyrclass as rc
from pyrclass.io.archive import FORMAT_VERSION
from pyrclass.models import MODELS
from tests.support.models import QUICK

SAVED = Path(__file__).parent / "saved"
PREDICTORS = "log(Price) + scale(Age) + Advertising + ShelveLoc + US"
CURRENT = {
    f"{name}{kind}-v{FORMAT_VERSION}": (name, response)
    for name, model in MODELS.items()
    for kind, response in [("", "High"), ("-regression", "Sales")][: 1 + model.regression]
}


def carseats():
    """Rows to fit, and rows to predict."""
    data = rc.datasets.load("carseats")
    data["High"] = (data["Sales"] > 8).map({False: "No", True: "Yes"})
    return data.iloc[:100], data.iloc[100:120]


def predictions(fit):
    rows = carseats()[1]
    found = {"predicted": fit.predict(rows, seed=1).tolist()}
    if fit.has_probabilities:
        found["prob"] = fit.predict(rows, type="prob", seed=1).to_numpy().tolist()
    return found


def write_missing(folder):
    for stem, (name, response) in CURRENT.items():
        path = folder / f"{stem}.pyrclass"
        if not path.exists():
            engine = "r" if "r" in MODELS[name].engines else "native"
            options = QUICK.get(name, {}) | {"engine": engine, "seed": 1}
            if response == "Sales":
                options.pop("probability", None)
            fit = MODELS[name].function(f"{response} ~ {PREDICTORS}", carseats()[0], **options)
            path.with_suffix(".json").write_text(json.dumps(predictions(fit)) + "\n")
            rc.save(fit, path)
            print("wrote", path.name)


if __name__ == "__main__":
    write_missing(Path(sys.argv[1]) if sys.argv[1:] else SAVED)
