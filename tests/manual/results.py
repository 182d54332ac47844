# %% [markdown]
# # One result of each kind

# %%
import warnings

from IPython.display import display

import pyrclass as rc

warnings.simplefilter("ignore", rc.PyrclassWarning)
rc.set_seed(1)
data = rc.datasets.load("kyphosis")
formula, truth = "Kyphosis ~ .", data["Kyphosis"]

# %%
models = [rc.lda, rc.qda, rc.logistic, rc.multinom, rc.naive_bayes, rc.knn, rc.rpart, rc.tree]
models += [rc.decision_tree, rc.bagging, rc.random_forest, rc.gbm, rc.svm]
fits = {model.__name__: model(formula, data, engine="native") for model in models}
display(*fits.values(), rc.nnet(formula, data, size=2, engine="native"))
fits["rpart"].plot()

# %%
score = fits["logistic"].predict(type="prob")["present"]
display(rc.confusion_matrix(fits["rpart"].predict(), truth))
measures = (rc.roc, rc.pr_curve, rc.top_k, rc.calibration, rc.choose_threshold)
display(*(measure(truth, score) for measure in measures))
display(rc.roc_test(rc.roc(truth, score), rc.roc(truth, data["Number"])))
display(rc.multiclass_auc(truth, fits["lda"].predict(type="prob")))

# %%
native = {"engine": "native"}
display(
    rc.create_folds(truth, 3),
    rc.cross_validate(rc.lda, formula, data, folds=3, **native),
    rc.tune(rc.rpart, formula, data, {"cp": [0.01, 0.1]}, folds=3, **native),
    rc.compare_models([rc.lda], formula, data, folds=3, **native),
    rc.check_leaks(formula, data),
    rc.cv_tree(fits["tree"]),
    rc.choose_k(formula, data, **native),
    rc.instability(rc.rpart, formula, data, times=10, **native),
    rc.bayes_classifier(fits["lda"]),
)

# %%
report = rc.doctor()
display(report)
if report.r_version:
    display(rc.c50(formula, data), rc.compare_engines(rc.rpart, formula, data))
