suppressMessages(library(gbm))

boston <- ISLR2::Boston
set.seed(1)
train <- sample(nrow(boston), nrow(boston) / 2)
test_error <- function(fit) mean((predict(fit, boston[-train, ], 5000) - boston$medv[-train])^2)
set.seed(1)
first <- gbm(medv ~ ., "gaussian", boston[train, ], n.trees = 5000, interaction.depth = 4)
second <- gbm(medv ~ ., "gaussian", boston[train, ], n.trees = 5000, interaction.depth = 4, shrinkage = 0.2)
lab <- list(
  influence = summary(first, plotit = FALSE), errors = c(test_error(first), test_error(second)),
  rm = plot(first, "rm", return.grid = TRUE), printed = printed(print(first))
)

carseats <- ISLR2::Carseats
carseats$High <- as.numeric(carseats$Sales > 8)
carseats$Education <- ordered(carseats$Education)
carseats$Price[seq(1, 400, by = 7)] <- NA
carseats$ShelveLoc[seq(2, 400, by = 11)] <- NA

# Without `n.cores = 1` these folds run on a real cluster, as they do for R's users.
outcome <- function(...) {
  set.seed(1)
  capture.output(fit <- gbm(
    High ~ Price + ShelveLoc + Education + Age + US, data = carseats, n.trees = 40,
    interaction.depth = 3, ...
  ))
  rows <- carseats[1:25, ]
  list(
    next_uniform = runif(1), printed = printed(print(fit)), tree = pretty.gbm.tree(fit, 40),
    c_splits = fit$c.splits[1:5], best = suppressMessages(as.vector(gbm.perf(fit, FALSE))),
    train_error = fit$train.error, valid_error = fit$valid.error, oobag_improve = fit$oobag.improve,
    cv_error = fit$cv.error, cv_fitted = head(fit$cv.fitted, 25),
    response = suppressMessages(predict(fit, rows, type = "response")),
    links = unname(predict(fit, rows, c(30, 5))),
    influence = unname(relative.influence(fit, 20)),
    dependence = plot(fit, c("ShelveLoc", "Price", "Education"), 30, 3, return.grid = TRUE)
  )
}

list(
  lab = lab,
  bernoulli = outcome(distribution = "bernoulli", cv.folds = 3, class.stratify.cv = TRUE, n.cores = 2),
  adaboost = outcome(distribution = "adaboost", cv.folds = 3, n.cores = 1, train.fraction = 0.8),
  gaussian = outcome(distribution = "gaussian", var.monotone = c(-1, 0, 0, 1, 0)),
  weighted = {
    set.seed(1)
    fit <- gbm(Sales ~ Price + Age, "gaussian", carseats, weights = Income, n.trees = 20, cv.folds = 2, n.cores = 2)
    list(cv_error = fit$cv.error, train_error = fit$train.error)
  }
)
