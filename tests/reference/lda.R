library(MASS)

outcome <- function(fit, ...) {
  set.seed(1)
  predicted <- predict(fit, ...)
  list(class = predicted$class, posterior = predicted$posterior, x = predicted$x, next_uniform = runif(1))
}

painters_fit <- lda(School ~ ., painters)
carseats <- ISLR2::Carseats
mixed <- lda(ShelveLoc ~ log(Price) + Sales * US + poly(Age, 2), carseats, prior = c(0.2, 0.3, 0.5))
set.seed(1)
left_out <- lda(School ~ ., painters, CV = TRUE)
left_out <- list(class = left_out$class, posterior = left_out$posterior, next_uniform = runif(1))

list(
  printed = printed(print(painters_fit)),
  svd = painters_fit$svd,
  left_out = left_out,
  plain = outcome(painters_fit),
  predictive = outcome(painters_fit, method = "predictive"),
  debiased = outcome(painters_fit, method = "debiased", dimen = 2),
  prior = outcome(painters_fit, prior = rep(1 / 8, 8)),
  mixed_printed = printed(print(mixed)),
  mixed = outcome(mixed, carseats[1:25, ])
)
