# %% [markdown]
# # Tips: regression trees
#
# One waiter noted 244 tips. A regression tree predicts the mean of each leaf, and chooses the
# split that lowers the sum of squares most.
#
# ```r
# set.seed(1)
# fit <- rpart(tip ~ ., tips)
# printcp(fit)
# ```

# %%
from pathlib import Path

import matplotlib.pyplot as plt

import pyrclass as rc

tips = rc.datasets.load("tips")
rc.set_seed(1)
fit = rc.rpart("tip ~ .", tips)
print(fit, fit.printcp(), sep="\n\n")
fit.plot()
fit.plotcp()

# %% [markdown]
# `rel error` falls with every split, but `xerror`, from rows that the tree has not seen, soon
# stops falling. Most of the nine leaves fit noise.
#
# ```r
# best <- fit$cptable[which.min(fit$cptable[, "xerror"]), "CP"]
# prune(fit, cp = best)
# ```

# %%
print(fit.prune(rule="min").rules().to_string())

# %% [markdown]
# On two predictors a tree is a set of boxes.
#
# ```r
# partition.tree(tree(tip ~ total_bill + size, tips))
# ```

# %%
rc.tree("tip ~ total_bill + size", tips).plot_partition()

# %% [markdown]
# A small tree changes with its sample. Averaging many of them is the idea of bagging.
#
# ```r
# ipred::bagging(tip ~ ., tips, nbagg = 25)
# ```

# %%
print(rc.instability(rc.rpart, "tip ~ .", tips, times=50, xval=0, seed=1))
models = {"rpart": rc.workflow(rc.rpart, xval=0), "bagging": rc.workflow(rc.bagging, nbagg=25)}
print(rc.compare_models(models, "tip ~ .", tips, folds=5, seed=1))

# %%
Path("plots").mkdir(exist_ok=True)
for number in plt.get_fignums():
    plt.figure(number).savefig(f"plots/tips-{number}.png")
