library(randomForest)
dir.create("rds", showWarnings = FALSE)

carseats <- ISLR2::Carseats[1:100, ]
carseats$Band <- cut(carseats$Education, c(0, 12, 15, 20), c("low", "mid", "high"), ordered_result = TRUE)
carseats$Rich <- carseats$Income > 70
train <- carseats[-(1:20), ]

set.seed(1)
fits <- list(
  random_forest = randomForest(factor(Sales > 8) ~ . - Age, train, ntree = 7, importance = TRUE),
  random_forest_regression = randomForest(log(Price) ~ Sales * ShelveLoc + Band, train, ntree = 5),
  random_forest_xy = randomForest(train[c("Price", "US", "Band")], train$ShelveLoc, ntree = 5),
  random_forest_bias = randomForest(Price ~ Sales + CompPrice, train, ntree = 9, corr.bias = TRUE)
)
for (name in names(fits)) saveRDS(fits[[name]], file.path("rds", paste0(name, ".rds")))
saveRDS(carseats[1:20, ], "rds/random_forest_rows.rds")

lapply(fits, function(fit) {
  type <- if (fit$type == "regression") "response" else "prob"
  list(
    type = type, predicted = unclass(predict(fit, carseats[1:20, ], type)),
    oob = unclass(predict(fit, type = type)), importance = importance(fit),
    printed = printed(print(fit))
  )
})
