# caret and pROC on packaged data. Rows are numbered from 0.

asah <- packaged("aSAH", "pROC")
kyphosis <- packaged("kyphosis", "rpart")
tips <- packaged("tips", "reshape2")
rows <- function(splits) lapply(splits, function(x) I(x - 1L))
seeded <- function(value) {
  set.seed(1)
  value
}

confusion <- function(predicted, truth, ...) {
  found <- caret::confusionMatrix(predicted, truth, ...)
  list(
    predicted = predicted, overall = unname(found$overall), by_class = unname(found$byClass),
    text = printed(print(found))
  )
}

roc1 <- pROC::roc(asah$outcome, asah$s100b, quiet = TRUE, ci = TRUE)
roc2 <- pROC::roc(asah$outcome, asah$ndka, quiet = TRUE)

trained <- function(formula, data, cp, rule) {
  index <- seeded(caret::createFolds(data[[all.vars(formula)[1]]], 5, returnTrain = TRUE))
  control <- caret::trainControl("cv", 5, index = index, selectionFunction = rule)
  columns <- all.vars(formula)
  fit <- caret::train(
    data[columns[-1]], data[[columns[1]]], "rpart",
    tuneGrid = data.frame(cp = cp), trControl = control
  )
  list(results = fit$results, best = fit$bestTune$cp)
}

list(
  asah = asah[c("outcome", "s100b", "ndka")],
  two_classes = confusion(factor(kyphosis$Start < 9, labels = levels(kyphosis$Kyphosis)), kyphosis$Kyphosis),
  never_predicted = confusion(
    factor(ifelse(iris$Sepal.Length < 5.5, "setosa", "versicolor"), levels(iris$Species)),
    iris$Species,
    mode = "everything"
  ),
  roc = list(
    ci = as.numeric(roc1$ci), best = pROC::coords(roc1, "best"), text = tail(printed(print(roc1)), 2),
    paired = printed(print(pROC::roc.test(roc1, roc2))),
    unpaired = printed(print(suppressWarnings(pROC::roc.test(roc1, roc2, paired = FALSE))))
  ),
  calibration = caret::calibration(outcome ~ I(s100b / 2.5), asah, class = "Poor", cuts = 5)$data,
  partition = seeded(caret::createDataPartition(iris$Species, p = 0.7))[[1]] - 1L,
  folds = seeded(caret::createFolds(iris$Species, 5, list = FALSE)),
  numeric_folds = rows(seeded(caret::createFolds(tips$tip - 3, 4))),
  lda_left_out = MASS::lda(Species ~ ., iris, prior = rep(1 / 3, 3), CV = TRUE)$posterior,
  tuned_classes = trained(Species ~ Sepal.Length + Sepal.Width, iris, c(0, 0.01, 0.05, 0.1, 0.3), "oneSE"),
  tuned_numbers = trained(tip ~ total_bill + size + day, tips, c(0.001, 0.01, 0.03, 0.1), "best")
)
