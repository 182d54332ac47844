library(e1071)

outcome <- function(call, rows) {
  set.seed(1)
  fit <- call
  result <- list(
    next_uniform = runif(1), index = fit$index, rho = I(fit$rho), summary = printed(print(summary(fit)))
  )
  predicted <- predict(fit, rows, decision.values = TRUE)
  if (fit$type > 2) return(c(result, list(response = unname(c(predicted)))))
  values <- attr(predicted, "decision.values")
  result <- c(result, list(class = as.character(predicted), decision = values, pairs = I(colnames(values))))
  if (!fit$compprob) return(result)
  likeliest <- predict(fit, rows, probability = TRUE)
  c(result, list(likeliest = as.character(likeliest), prob = attr(likeliest, "probabilities")[, fit$levels]))
}

flowers <- iris[150:1, ]
fifths <- iris[seq(1, 150, 5), ]
stores <- ISLR2::Carseats[1:150, ]
first <- stores[1:20, ]

list(
  radial = outcome(svm(Species ~ ., flowers, probability = TRUE, cross = 4), fifths),
  polynomial = outcome(svm(Species ~ ., flowers, kernel = "polynomial", degree = 2, coef0 = 1, cost = 5), fifths),
  sigmoid = outcome(svm(Species ~ ., flowers, kernel = "sigmoid", gamma = 0.1, type = "nu-classification"), fifths),
  weighted = outcome(
    svm(US ~ log(Price) + ShelveLoc * Advertising + Urban, stores, class.weights = c(No = 3), probability = TRUE),
    first
  ),
  inverse = outcome(svm(ShelveLoc ~ Sales + Price, stores, class.weights = "inverse", cost = 50, scale = c(FALSE, TRUE)), first),
  regression = outcome(svm(Sales ~ ., stores, cross = 3), first),
  nu_regression = outcome(svm(Sales ~ Price + US, stores, type = "nu-regression", kernel = "linear"), first),
  linear_coef = unname(coef(svm(US ~ Advertising + Sales, stores, kernel = "linear")))
)
