# %% [markdown]
# # The lecture's workflow
#
# Split the data, fit five classifiers and judge them on the test rows. Each step has the R code
# that gives the same numbers.

# %%
from pathlib import Path

import matplotlib.pyplot as plt

import pyrclass as rc

carseats = rc.datasets.load("carseats")
carseats["High"] = (carseats.pop("Sales") > 8).map({False: "No", True: "Yes"})

# %% [markdown]
# ```r
# set.seed(2)
# rows <- sample(nrow(Carseats), 200)
# train <- Carseats[rows, ]; test <- Carseats[-rows, ]
# linear <- lda(High ~ ., train)
# baseline <- glm(High ~ ., binomial, train)
# ```

# %%
rc.set_seed(2)
rows = rc.sample(carseats.index, 200)
train, test = carseats.loc[rows], carseats.drop(rows)

linear = rc.lda("High ~ .", train)
baseline = rc.logistic("High ~ .", train)
print(f"Engine: {linear.engine}\n")
print(linear, baseline.summary(), sep="\n\n")
linear.plot()

# %% [markdown]
# ```r
# grown <- rpart(High ~ ., train); printcp(grown)
# cart <- prune(grown, cp = 0.05)
# ```

# %%
grown = rc.rpart("High ~ .", train)
print(grown.printcp())
cart = grown.prune(cp=0.05)
print(cart.rules().to_string())
cart.plot()

# %% [markdown]
# ```r
# full <- tree(High ~ ., train)
# set.seed(7); sizes <- cv.tree(full, FUN = prune.misclass)
# pruned <- prune.misclass(full, best = 9)
# ```

# %%
full = rc.tree("High ~ .", train)
rc.set_seed(7)
sizes = rc.cv_tree(full, method="misclass")
print(sizes)
sizes.plot()
pruned = full.prune(best=9, method="misclass")

# %% [markdown]
# ```r
# forest <- randomForest(High ~ ., train)
# table(predict(forest, test), test$High)
# ```

# %%
forest = rc.random_forest("High ~ .", train)
print(forest)
forest.plot_importance()
print(rc.confusion_matrix(forest.predict(test), test["High"], positive="Yes"))

# %%
ax = plt.subplots()[1]
for fit in (linear, baseline, cart, pruned, forest):
    error = (fit.predict(test) != test["High"]).mean()
    curve = rc.roc(test["High"], fit.predict(test, type="prob")["Yes"])
    curve.plot(ax, label=fit.model)
    print(f"{fit.model:14} test error {error:.3f}   AUC {curve.auc:.3f}")

# %%
Path("plots").mkdir(exist_ok=True)
for number in plt.get_fignums():
    plt.figure(number).savefig(f"plots/workflow-{number}.png")
