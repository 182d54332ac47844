# e1071::svm. `input` is list(formula, data), and its data have the response first.

# `scaled` has a flag for each term, and `weights` a number for each level.
fit_svm <- function(input, scaled, weights, ...) {
  y <- input$data[[1]]
  weights <- if (any(weights != 1)) setNames(weights, levels(y))[tabulate(y, nlevels(y)) > 0]
  # The caller has checked for constant columns, which leaves only a warning about e1071's own code.
  suppressWarnings(e1071::svm(
    input$formula, input$data, ...,
    scale = if (any(scaled)) scaled else FALSE, class.weights = weights, fitted = FALSE, na.action = na.pass
  ))
}

describe_svm <- function(fit) {
  fit <- unclass(fit)[setdiff(names(fit), c("call", "terms", "xlevels", "levels"))]
  fit$SV <- unname(fit$SV)
  fit
}

predict_svm <- function(fit, input, type, probability) {
  predicted <- predict(
    fit, input$data,
    decision.values = type == "decision", probability = probability || type == "prob", na.action = na.pass
  )
  switch(type,
    prob = unname(attr(predicted, "probabilities")),
    decision = unname(attr(predicted, "decision.values")),
    class = as.integer(predicted),
    as.vector(predicted)
  )
}
