# stats::glm with the binomial family. `input` is list(formula, data, weights).

# The caller words the warnings, from the fit itself, so that they can name columns.
fit_logistic <- function(input, epsilon, maxit, start) {
  assign("mustart_", start, environment(input$formula))
  suppressWarnings(glm(
    input$formula, binomial, input$data, weights = weights_, mustart = mustart_,
    na.action = na.pass, epsilon = epsilon, maxit = maxit, model = FALSE
  ))
}

describe_logistic <- function(fit) {
  kept <- seq_len(fit$rank)
  fields <- c("rank", "deviance", "null.deviance", "aic", "df.residual", "df.null", "iter", "converged")
  c(unclass(fit)[fields], list(
    coefficients = unname(fit$coefficients),
    R = unname(fit$R[kept, kept, drop = FALSE]),
    fitted.values = c(min(fit$fitted.values), max(fit$fitted.values))
  ))
}

# predict.glm's own call of predict.lm looks for rows that aliased columns leave undetermined, only to
# warn of them, and that takes cubic time in the columns.
predict_logistic <- function(fit, input) {
  unname(suppressWarnings(predict.lm(fit, input$data, rankdeficient = "simple")))
}
