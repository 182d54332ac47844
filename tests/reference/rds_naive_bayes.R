library(e1071)
dir.create("rds", showWarnings = FALSE)

stores <- ISLR2::Carseats
fit <- naiveBayes(ShelveLoc ~ Sales + log(Price) + Urban + I(Age > 50), stores, laplace = 1)
saveRDS(fit, "rds/naive_bayes.rds")

rows <- stores[1:15, ]
supplied <- cbind(rows, `log(Price)` = log(rows$Price), `I(Age > 50)` = rows$Age > 50)
list(
  ignoring_terms = suppressWarnings(predict(fit, rows, "raw")),
  with_terms = predict(fit, supplied, "raw"),
  printed = printed(print(fit))
)
