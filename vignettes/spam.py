# %% [markdown]
# # Spam: leaks, a comparison of all models, and measures beyond accuracy
#
# The lectures' file from Iowa State cannot be shipped. This runs on 1,500 of the Hewlett-Packard
# messages in `kernlab::spam`, which are other data. For the lectures' own, run
# `python spam.py path/to/spam.csv`, or set `path` below.

# %%
import sys
from pathlib import Path

import matplotlib.pyplot as plt

import pyrclass as rc

rc.set_seed(1)
path = next((argument for argument in sys.argv[1:] if argument.endswith(".csv")), None)
if path:
    mail = rc.read_csv(path)
    # Recipients and messages are numbered, the filter's score is barred, and most domains are rare.
    mail = mail.drop(columns=["isuid", "id", "spampct", "domain"])
else:
    mail = rc.sample(rc.datasets.load("spam"), 1500)
    mail["spam"] = mail.pop("type").cat.rename_categories(["no", "yes"])
    # To have a leak to find: the folder in which each message was filed afterwards.
    mail["folder"] = mail["spam"].cat.rename_categories(["inbox", "junk"])

# %% [markdown]
# ## Leaks
#
# A predictor that is only known once the answer is makes any model look good.

# %%
leaks = rc.check_leaks("spam ~ .", mail)
print(leaks)
mail = mail.drop(columns=leaks.flagged)
formula = "spam ~ ."

# %% [markdown]
# ## All models on the same folds
#
# ```r
# folds <- createFolds(mail$spam, 3, returnTrain = TRUE)
# train(spam ~ ., mail, method = "rpart", trControl = trainControl(index = folds))  # and so on
# ```
#
# QDA needs every predictor to vary within each class, so it gets the three most varied.

# %%
varied = mail.select_dtypes("number").nunique().nlargest(3).index
three = " + ".join(f"`{name}`" for name in varied)
models = {
    "lda": rc.lda,
    "qda": lambda formula, data, **options: rc.qda(f"spam ~ {three}", data, **options),
    "multinom": rc.workflow(rc.multinom, decay=0.1),
    "naive_bayes": rc.workflow(rc.naive_bayes, laplace=1),
    "knn": rc.workflow(rc.knn, k=7, distance="gower"),
    "rpart": rc.workflow(rc.rpart, xval=0),
    "tree": rc.tree,
    "c45": rc.workflow(rc.decision_tree, preset="c45"),
    "bagging": rc.workflow(rc.bagging, nbagg=10),
    "forest": rc.workflow(rc.random_forest, ntree=100),
    "gbm": rc.workflow(rc.gbm, interaction_depth=3),
    "nnet": rc.workflow(rc.nnet, size=3, decay=0.1, maxit=50, preprocess="scale"),
    "svm": rc.workflow(rc.svm, probability=True),
}
if rc.doctor().tidy().set_index("model").loc["c50", "auto"] == "r":
    models["c50"] = rc.c50
comparison = rc.compare_models(models, formula, mail, folds=3)
print(comparison)
comparison.plot()

# %% [markdown]
# ## Ranking and calibration
#
# ```r
# curve <- pROC::roc(test$spam, score, direction = "<"); pROC::ci.auc(curve)
# ```

# %%
rows = rc.create_data_partition(mail["spam"], p=0.6)
train, test = mail.loc[rows], mail.drop(rows)
fits = [rc.rpart(formula, train), rc.naive_bayes(formula, train), rc.random_forest(formula, train)]
scores = {fit.model: fit.predict(test, type="prob")["yes"] for fit in fits}

panels = plt.subplots(2, 2, figsize=(11, 9), layout="constrained")[1].flat
for measure, ax in zip((rc.roc, rc.pr_curve, rc.top_k, rc.calibration), panels, strict=True):
    for name, score in scores.items():
        measure(test["spam"], score).plot(ax, label=name)
print(rc.roc(test["spam"], scores["random_forest"]).ci())
print(rc.top_k(test["spam"], scores["random_forest"], [50, 200]))

# %% [markdown]
# ## Imbalance
#
# With only 60 spam messages left, calling everything "no" is over 90% accurate. Balancing trades
# some of that accuracy for sensitivity. It happens inside each fold, on the training rows alone.

# %%
rare = mail.drop(mail.index[mail["spam"] == "yes"][60:])
remedies = {
    str(balance): rc.workflow(rc.rpart, xval=0, balance=balance)
    for balance in (None, "down", "up", "smote", "weights")
}
measures = ["accuracy", "sensitivity", "specificity", "auc"]
print(rc.compare_models(remedies, formula, rare, folds=5, metrics=measures, baselines=False))

# %%
Path("plots").mkdir(exist_ok=True)
for number in plt.get_fignums():
    plt.figure(number).savefig(f"plots/spam-{number}.png")
