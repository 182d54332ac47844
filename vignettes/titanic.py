# %% [markdown]
# # Titanic: impurity, trees, missing ages and the logistic baseline
#
# The lectures' file of 1,313 passengers cannot be shipped. This runs on the 1,309 of
# `rpart.plot::ptitanic`, so its figures differ a little. For the lectures' own figures, run
# `python titanic.py path/to/titanic.csv`, or set `path` below.

# %%
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import pyrclass as rc

path = next((argument for argument in sys.argv[1:] if argument.endswith(".csv")), None)
titanic = rc.read_csv(path) if path else rc.datasets.load("titanic")
if path:
    titanic["survived"] = pd.Categorical.from_codes(titanic["survived"], ["died", "survived"])
formula = "survived ~ pclass + age + sex"

# %% [markdown]
# ## Which question comes first?
#
# A tree asks the question that lowers the impurity most. The Gini index of two classes is 2pq.
#
# ```r
# table(titanic$sex, titanic$survived)
# ```

# %%
by_sex = pd.crosstab(titanic["sex"], titanic["survived"])
gain = rc.split_gain(by_sex, "gini")
print(by_sex, f"Gini {rc.impurity(by_sex.sum(), 'gini'):.4f}, gain {gain:.4f}", sep="\n")
print(rc.rank_splits(formula, titanic, criterion="gini").to_string())

# %% [markdown]
# ```r
# set.seed(1)
# fit <- rpart(survived ~ pclass + age + sex, titanic)
# ```

# %%
rc.set_seed(1)
fit = rc.rpart(formula, titanic)
print(fit, fit.rules().to_string(), sep="\n\n")
fit.plot()

# %% [markdown]
# ## Missing ages
#
# rpart keeps a passenger without an age, and sends them on by a surrogate question.
# `decision_tree` offers the other strategies too, so they can be tried on the same folds.

# %%
print(f"{titanic['age'].isna().sum()} of {len(titanic)} ages are missing.")
strategies = {
    missing: rc.workflow(rc.decision_tree, missing=missing, max_depth=4, min_leaf=10)
    for missing in ("drop", "impute", "level", "both", "surrogate")
}
print(rc.compare_models(strategies, formula, titanic, folds=5, baselines=False, seed=1))

# %% [markdown]
# ## The baseline
#
# Logistic regression drops the passengers without an age. To compare like with like, each fold
# fills them in from its own training rows.
#
# ```r
# summary(glm(survived ~ pclass + age + sex, binomial, titanic))
# ```

# %%
print(rc.logistic(formula, titanic).summary())
comparison = rc.compare_models([rc.rpart], formula, titanic, preprocess="impute", seed=1)
print(comparison)
comparison.plot()

# %%
Path("plots").mkdir(exist_ok=True)
for number in plt.get_fignums():
    plt.figure(number).savefig(f"plots/titanic-{number}.png")
