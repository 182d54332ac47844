# The lab of chapter 8 of An Introduction to Statistical Learning, second edition.
library(tree)
Carseats <- ISLR2::Carseats
Boston <- ISLR2::Boston
Carseats$High <- factor(ifelse(Carseats$Sales <= 8, "No", "Yes"))
found <- list()

set.seed(2)
train <- sample(1:400, 200)
fit <- tree(High ~ . - Sales, Carseats, subset = train, model = TRUE)
found$full_table <- unclass(table(predict(fit, Carseats[-train, ], type = "class"), Carseats$High[-train]))
set.seed(7)
found$class_cv <- cv.tree(fit, FUN = prune.misclass)$dev
pruned <- prune.misclass(fit, best = 9)
found$pruned_table <- unclass(table(predict(pruned, Carseats[-train, ], type = "class"), Carseats$High[-train]))

set.seed(1)
train <- sample(1:506, 253)
test_mse <- function(fit, ...) mean((predict(fit, Boston[-train, ], ...) - Boston$medv[-train])^2)
fit <- tree(medv ~ ., Boston, subset = train, model = TRUE)
found$regression_cv <- cv.tree(fit)$dev
errors <- list(tree = test_mse(fit))
set.seed(1)
errors$bagging <- test_mse(randomForest::randomForest(medv ~ ., Boston, subset = train, mtry = 12, importance = TRUE))
errors$`bagging, 25 trees` <- test_mse(randomForest::randomForest(medv ~ ., Boston, subset = train, mtry = 12, ntree = 25))
set.seed(1)
forest <- randomForest::randomForest(medv ~ ., Boston, subset = train, mtry = 6, importance = TRUE)
errors$forest <- test_mse(forest)
found$importance <- randomForest::importance(forest)
set.seed(1)
boost <- function(...) gbm::gbm(medv ~ ., "gaussian", Boston[train, ], n.trees = 5000, interaction.depth = 4, ...)
errors$boosting <- test_mse(boost(), n.trees = 5000)
errors$`boosting, shrinkage 0.2` <- test_mse(boost(shrinkage = 0.2), n.trees = 5000)
c(found, list(errors = errors))
