# %% [markdown]
# # Porting an R script
#
# The lab of the trees chapter in *An Introduction to Statistical Learning* (James, Witten, Hastie
# and Tibshirani, second edition). Keep the calls that draw random numbers in R's order, and every
# number is R's. Those in the comments come from R 4.5.
#
# ## Classification trees
#
# ```r
# Carseats$High <- factor(ifelse(Carseats$Sales <= 8, "No", "Yes"))
# set.seed(2)
# train <- sample(1:400, 200)
# fit <- tree(High ~ . - Sales, Carseats, subset = train)
# table(predict(fit, Carseats[-train, ], type = "class"), Carseats$High[-train])  # 104 33 / 13 50
# ```

# %%
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import pyrclass as rc

carseats = rc.datasets.load("carseats")
carseats["High"] = (carseats["Sales"] > 8).map({False: "No", True: "Yes"})
rc.set_seed(2)
train = rc.sample(carseats.index, 200)
test = carseats.drop(train)
fit = rc.tree("High ~ . - Sales", carseats, subset=train)
full_table = pd.crosstab(fit.predict(test), test["High"])
print(fit.summary(), full_table, sep="\n")

# %% [markdown]
# ```r
# set.seed(7)
# cv.tree(fit, FUN = prune.misclass)$dev  # 75 75 75 74 82 83 83 85 82
# pruned <- prune.misclass(fit, best = 9)  # 97 25 / 20 58
# ```

# %%
rc.set_seed(7)
class_cv = rc.cv_tree(fit, method="misclass")
pruned = fit.prune(best=9, method="misclass")
pruned_table = pd.crosstab(pruned.predict(test), test["High"])
print(class_cv, pruned_table, sep="\n")
class_cv.plot()
pruned.plot()

# %% [markdown]
# ## Regression trees
#
# ```r
# set.seed(1)
# train <- sample(1:506, 253)
# fit <- tree(medv ~ ., Boston, subset = train)
# cv.tree(fit)$dev  # 4380.849 4544.815 5601.055 6171.917 6919.608 10419.472 19630.870
# mean((predict(fit, Boston[-train, ]) - Boston$medv[-train])^2)  # 35.28688
# ```

# %%
boston = rc.datasets.load("boston")
rc.set_seed(1)
train = rc.sample(boston.index, 253)
test = boston.drop(train)


def mean_squared_error(fit):
    return ((fit.predict(test) - test["medv"]) ** 2).mean()


fit = rc.tree("medv ~ .", boston, subset=train)
regression_cv = rc.cv_tree(fit)
errors = {"tree": mean_squared_error(fit)}
print(regression_cv)

# %% [markdown]
# ## Bagging and random forests
#
# `importance = TRUE` draws random numbers too, so it changes the forest that a seed gives.
#
# ```r
# set.seed(1)
# randomForest(medv ~ ., Boston, subset = train, mtry = 12, importance = TRUE)  # 23.41916
# randomForest(medv ~ ., Boston, subset = train, mtry = 12, ntree = 25)  # 25.75055
# set.seed(1)
# forest <- randomForest(medv ~ ., Boston, subset = train, mtry = 6, importance = TRUE)  # 20.06644
# importance(forest)
# ```

# %%
rc.set_seed(1)
bagged = rc.random_forest("medv ~ .", boston, subset=train, mtry=12, importance=True)
errors["bagging"] = mean_squared_error(bagged)
few = rc.random_forest("medv ~ .", boston, subset=train, mtry=12, ntree=25)
errors["bagging, 25 trees"] = mean_squared_error(few)
rc.set_seed(1)
forest = rc.random_forest("medv ~ .", boston, subset=train, mtry=6, importance=True)
errors["forest"] = mean_squared_error(forest)
print(forest.importance())
forest.plot_importance()

# %% [markdown]
# ## Boosting
#
# ```r
# set.seed(1)
# boosted <- gbm(medv ~ ., "gaussian", Boston[train, ],
#                n.trees = 5000, interaction.depth = 4)  # 18.39057
# summary(boosted)
# plot(boosted, i = "rm")
# gbm(medv ~ ., "gaussian", Boston[train, ],
#     n.trees = 5000, interaction.depth = 4, shrinkage = 0.2)  # 16.54778
# ```

# %%
settings = {"distribution": "gaussian", "n_trees": 5000, "interaction_depth": 4}
rc.set_seed(1)
boosted = rc.gbm("medv ~ .", boston.loc[train], **settings)
errors["boosting"] = mean_squared_error(boosted)
print(boosted.summary())
boosted.plot(i_var="rm")
faster = rc.gbm("medv ~ .", boston.loc[train], shrinkage=0.2, **settings)
errors["boosting, shrinkage 0.2"] = mean_squared_error(faster)

print(pd.Series(errors, name="test mean squared error").round(5))

# %%
Path("plots").mkdir(exist_ok=True)
for number in plt.get_fignums():
    plt.figure(number).savefig(f"plots/porting-{number}.png")
