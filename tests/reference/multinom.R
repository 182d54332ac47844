library(nnet)

outcome <- function(fit, data) {
  set.seed(1)
  rows <- data[seq(1, nrow(data), length.out = 15), ]
  list(
    coefficients = unname(rbind(coef(fit))), errors = unname(rbind(summary(fit)$standard.errors)),
    deviance = fit$deviance, aic = fit$AIC, edf = fit$edf, convergence = fit$convergence,
    printed = printed(print(fit)), summary = printed(print(summary(fit, Wald.ratios = TRUE, digits = 4))),
    vcov_names = colnames(vcov(fit)), limits = unname(matrix(confint(fit, level = 0.9), nrow = fit$n[1])[, 1:2]),
    rows = as.integer(rownames(rows)), prob = unname(cbind(predict(fit, rows, "probs"))),
    class = predict(fit, rows), next_uniform = runif(1)
  )
}

carseats <- ISLR2::Carseats
carseats$Wealth <- carseats$Income * 1000
list(
  iris = outcome(multinom(Species ~ ., iris, trace = FALSE), iris),
  weighted = outcome(multinom(ShelveLoc ~ Sales * US, carseats, weights = Education, trace = FALSE), carseats),
  two = outcome(multinom(US ~ Advertising + ShelveLoc, carseats, decay = 0.1, trace = FALSE), carseats),
  scaled = list(
    multinom = unname(summary(multinom(Urban ~ Wealth + Sales, carseats, trace = FALSE))$standard.errors),
    glm = unname(coef(summary(glm(Urban ~ Wealth + Sales, binomial, carseats)))[, 2])
  )
)
