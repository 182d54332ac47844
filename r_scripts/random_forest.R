# randomForest::randomForest. `input` and `test` are list(formula, data, weights).

# The formula method does the same with ordered factors, but is slow and takes no test set.
predictors <- function(input) {
  x <- input$data[names(input$data) != "v0_"]
  ordered <- vapply(x, is.ordered, NA)
  if (any(ordered)) x[ordered] <- lapply(x[ordered], as.numeric)
  x
}

# `options` holds the arguments that are given, since R tells some from NULL by their absence.
fit_forest <- function(input, test, options, keep_defects) {
  x <- predictors(input)
  y <- input$data[["v0_"]]
  xtest <- if (!is.null(test)) predictors(test)
  ytest <- test$data[["v0_"]]
  weights <- input$weights
  data <- alist(x, y, xtest = xtest, ytest = ytest, weights = weights, norm.votes = FALSE)
  fit <- withCallingHandlers(
    do.call(randomForest::randomForest, c(data, options)),
    # The caller has given this warning already.
    warning = function(condition) {
      if (grepl("five or fewer", conditionMessage(condition))) invokeRestart("muffleWarning")
    }
  )
  if (!is.null(ytest)) fit$test$y <- ytest
  if (keep_defects || fit$type != "regression") fit else without_defects(fit, y)
}

without_defects <- function(fit, y) {
  if (!is.null(fit$coefs)) fit$coefs[1] <- fit$coefs[1] + mean(y) * (1 - fit$coefs[2])
  if (!is.null(fit$test$proximity)) {
    fit$test$proximity <- fit$test$proximity * fit$ntree
    diag(fit$test$proximity) <- 1
  }
  fit
}

describe_random_forest <- function(fit) {
  bare <- function(part) if (is.list(part)) lapply(part, bare) else unname(part)
  fit$call <- fit$forest$xlevels <- NULL
  bare(unclass(fit))
}

predict_votes <- function(fit, input) {
  unname(predict(fit, predictors(input), type = "vote", norm.votes = FALSE))
}

predict_means <- function(fit, input) {
  fit$coefs <- NULL
  unname(predict(fit, predictors(input)))
}

predict_leaves <- function(fit, input) {
  unname(attr(predict(fit, predictors(input), nodes = TRUE), "nodes"))
}

predict_proximity <- function(fit, input) {
  unname(predict(fit, predictors(input), proximity = TRUE)$proximity)
}
