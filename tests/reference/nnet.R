library(nnet)

outcome <- function(formula, data, ..., classes = TRUE) {
  set.seed(1)
  fit <- nnet(formula, data, ..., trace = FALSE)
  rows <- data[seq(1, nrow(data), by = 10), ]
  list(
    wts = fit$wts, names = names(coef(fit)), value = fit$value, convergence = fit$convergence,
    printed = printed(print(fit)), summary = printed(print(summary(fit))),
    raw = unname(predict(fit, rows)), class = if (classes) predict(fit, rows, type = "class"),
    residuals = unname(head(residuals(fit), 5)), next_uniform = runif(1)
  )
}

carseats <- ISLR2::Carseats
list(
  iris = outcome(Species ~ ., iris, size = 3),
  two = outcome(US ~ log(Price) + ShelveLoc + Advertising, carseats, size = 2, decay = 0.01, skip = TRUE),
  linear = outcome(Sales ~ poly(Price, 3) + scale(Age) + ordered(Education), carseats,
                   size = 2, linout = TRUE, maxit = 60, classes = FALSE),
  logistic = outcome(I(Sales / 20) ~ Advertising + US, carseats, size = 1, classes = FALSE)
)
