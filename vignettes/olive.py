# %% [markdown]
# # Olive oils: sizing a tree, a forest, and nearest neighbours
#
# 572 Italian oils from three regions and nine areas, each with the shares of eight fatty acids.
#
# ```r
# rpart(region ~ . - area, olive)
# ```

# %%
from pathlib import Path

import matplotlib.pyplot as plt

import pyrclass as rc

olive = rc.datasets.load("olive")
regions = rc.rpart("region ~ . - area", olive, seed=1)
print(regions)
regions.plot_partition()

# %% [markdown]
# Two acids separate the regions without an error. The areas are harder, so hold a third of the
# oils back, overgrow a tree and let cross-validation choose its size.
#
# ```r
# set.seed(1)
# rows <- caret::createDataPartition(olive$area, p = 2/3)[[1]]
# grown <- rpart(area ~ . - region, olive[rows, ], cp = 0, minsplit = 5)
# plotcp(grown)
# ```

# %%
formula = "area ~ . - region"
rc.set_seed(1)
rows = rc.create_data_partition(olive["area"], p=2 / 3)
train, test = olive.loc[rows], olive.drop(rows)

grown = rc.rpart(formula, train, cp=0, minsplit=5)
print(grown.printcp())
grown.plotcp()
small = grown.prune(rule="1se")
small.plot()

# %% [markdown]
# That is the smallest tree within one standard error of the best. The `tree` package does the
# same job with `cv.tree`, and `pruned_tree` takes all three steps in one call.
#
# ```r
# forest <- randomForest(area ~ . - region, olive[rows, ], importance = TRUE)
# varImpPlot(forest)
# ```

# %%
other = rc.pruned_tree(formula, train, rule="1se", seed=1)
forest = rc.random_forest(formula, train, importance=True)
print(forest)
forest.plot_importance()

# %% [markdown]
# Nearest neighbours need the acids on one scale, or oleic acid alone would decide.
#
# ```r
# x <- scale(olive[rows, 3:10])
# sapply(1:15, function(k) mean(knn.cv(x, olive$area[rows], k) != olive$area[rows]))
# ```

# %%
choice = rc.choose_k(formula, train, k=range(1, 16), scale=True)
choice.plot()

fits = {"rpart": small, "tree": other, "forest": forest, f"{choice.best_k}-NN": choice.fit}
for name, fit in fits.items():
    print(f"{name:7} test error {(fit.predict(test) != test['area']).mean():.3f}")

# %%
Path("plots").mkdir(exist_ok=True)
for number in plt.get_fignums():
    plt.figure(number).savefig(f"plots/olive-{number}.png")
