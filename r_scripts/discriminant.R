# MASS::lda and MASS::qda. `input` is list(formula, data), and its data have the response first.

fit_lda <- function(input, ...) fit_groups(MASS::lda, input, ...)
fit_qda <- function(input, ...) fit_groups(MASS::qda, input, ...)

# What MASS's formula methods pass on, without the row names that they carry through every step.
predictors <- function(terms, data) {
  x <- model.matrix(terms, model.frame(terms, data, na.action = na.pass))
  dimnames(x) <- NULL
  x[, attr(x, "assign") > 0, drop = FALSE]
}

fit_groups <- function(fitter, input, prior, method, cv, keep_defects, ...) {
  terms <- delete.response(terms(input$formula, data = input$data))
  x <- predictors(terms, input$data)
  y <- input$data[[1]]
  collinear <- FALSE
  fit_to <- function(x, y, ...) {
    withCallingHandlers(
      if (is.null(prior)) fitter(x, y, method = method, ...)
      else fitter(x, y, method = method, prior = prior, ...),
      warning = function(condition) {
        if (conditionMessage(condition) == gettext("variables are collinear", domain = "R-MASS")) {
          collinear <<- TRUE
          invokeRestart("muffleWarning")
        }
      }
    )
  }
  fit <- fit_to(x, y, ...)
  fit$predictors <- terms
  fit$corrected <- character()
  if (cv) {
    fit$left_out <- fit_to(x, y, CV = TRUE, ...)[c("class", "posterior")]
    has_company <- fit$counts[y] > 1
    lost <- which(has_company & is.nan(fit$left_out$posterior[, 1]))
    if (length(lost) && !keep_defects) {
      prior <- unname(fit$prior)
      fit$left_out <- refit_rows(fit$left_out, lost, x, y, function(x, y) fit_to(x, y, ...))
      fit$corrected <- "discriminant_cv"
    }
  }
  fit$collinear <- collinear
  fit
}

# The rows whose posteriors underflowed get them from a real fit without that row.
refit_rows <- function(left_out, rows, x, y, refit) {
  state <- globalenv()$.Random.seed
  on.exit(assign(".Random.seed", state, globalenv()))
  for (row in rows) {
    posterior <- predict(refit(x[-row, , drop = FALSE], y[-row]), x[row, , drop = FALSE])$posterior
    left_out$posterior[row, ] <- posterior
    left_out$class[row] <- colnames(posterior)[which.max(posterior)]
  }
  left_out
}

describe_discriminant <- function(fit) {
  fit <- unclass(fit)[setdiff(names(fit), c("call", "predictors", "lev", "N"))]
  fit$left_out <- if (!is.null(fit$left_out)) lapply(fit$left_out, unname)
  for (name in c("means", "scaling")) fit[[name]] <- unname(fit[[name]])
  fit
}

# `part` is "class", "posterior" or "x".
predict_groups <- function(fit, input, part, prior, method, ...) {
  x <- predictors(fit$predictors, input$data)
  unname(predict(fit, x, prior = prior, method = method, ...)[[part]])
}
