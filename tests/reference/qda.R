library(MASS)

outcome <- function(result) {
  list(class = result$class, posterior = result$posterior, next_uniform = runif(1))
}
seeded <- function(code) {
  set.seed(1)
  outcome(code)
}

fit <- qda(Species ~ ., iris)
list(
  printed = printed(print(fit)),
  scaling = fit$scaling[, , "versicolor"],
  ldet = fit$ldet,
  `plug-in` = seeded(predict(fit)),
  predictive = seeded(predict(fit, method = "predictive")),
  debiased = seeded(predict(fit, method = "debiased")),
  left_out = seeded(qda(Species ~ ., iris, prior = c(0.2, 0.3, 0.5), CV = TRUE))
)
