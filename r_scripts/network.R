# nnet::nnet and nnet::multinom. `input` is list(formula, data, weights).

# The caller has already warned of empty classes, which is all that these fits warn of.
fit_network <- function(fitter, input, ...) {
  suppressWarnings(fitter(
    input$formula, input$data, weights = weights_, na.action = na.pass, trace = FALSE, ...
  ))
}

fit_multinom <- function(input, ...) fit_network(nnet::multinom, input, ...)

# For a factor, nnet sets the kind of output itself, and fails if it is also given.
fit_nnet <- function(input, kind, start, ...) {
  options <- list(...)
  options$Wts <- start
  if (!is.factor(input$data[[1]])) {
    options[c("linout", "entropy")] <- list(kind == "linear", kind == "entropy")
  }
  do.call(function(...) fit_network(nnet::nnet, input, ...), options)
}

describe_network <- function(fit) {
  fields <- c("n", "nunits", "nsunits", "nconn", "entropy", "softmax", "wts", "decay", "value")
  unclass(fit)[intersect(c(fields, "convergence", "rank"), names(fit))]
}

# The choice counts among the classes that had rows. nnet's own labels shift after an empty one.
# The rows are complete, and go in as a matrix, since nnet would match them by their names.
predict_network <- function(fit, input, choose) {
  terms <- delete.response(fit$terms)
  x <- model.matrix(terms, model.frame(terms, input$data, na.action = na.pass))
  dimnames(x) <- NULL
  if (!inherits(fit, "multinom")) x <- x[, attr(x, "assign") > 0, drop = FALSE]
  raw <- unname(predict(structure(fit, class = "nnet"), x))
  if (!choose) raw else if (ncol(raw) > 1) max.col(raw) else 1L + (raw[, 1] > 0.5)
}

# The model matrix is passed in, because nnet would look for the data in the fit's call.
multinom_hessian <- function(fit, input) {
  unname(nnet:::multinomHess(fit, model.matrix(fit$terms, input$data)))
}
