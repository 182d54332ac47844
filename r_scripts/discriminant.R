# MASS::lda and MASS::qda. `input` is list(formula, data), and its data have the response first.
# The training rows are complete, and na.omit would copy them all the same.

fit_lda <- function(input, ...) fit_groups(MASS::lda, input, ...)
fit_qda <- function(input, ...) fit_groups(MASS::qda, input, ...)

fit_groups <- function(fitter, input, prior, method, cv, keep_defects, ...) {
  collinear <- FALSE
  fit_to <- function(data, ...) {
    withCallingHandlers(
      if (is.null(prior)) fitter(input$formula, data, method = method, na.action = na.pass, ...)
      else fitter(input$formula, data, method = method, na.action = na.pass, prior = prior, ...),
      warning = function(condition) {
        if (conditionMessage(condition) == gettext("variables are collinear", domain = "R-MASS")) {
          collinear <<- TRUE
          invokeRestart("muffleWarning")
        }
      }
    )
  }
  fit <- fit_to(input$data, ...)
  fit$corrected <- character()
  if (cv) {
    fit$left_out <- fit_to(input$data, CV = TRUE, ...)[c("class", "posterior")]
    has_company <- fit$counts[input$data[[1]]] > 1
    lost <- which(has_company & is.nan(fit$left_out$posterior[, 1]))
    if (length(lost) && !keep_defects) {
      prior <- unname(fit$prior)
      fit$left_out <- refit_rows(fit$left_out, lost, input$data, function(data) fit_to(data, ...))
      fit$corrected <- "discriminant_cv"
    }
  }
  fit$collinear <- collinear
  fit
}

# The rows whose posteriors underflowed get them from a real fit without that row.
refit_rows <- function(left_out, rows, data, refit) {
  state <- globalenv()$.Random.seed
  on.exit(assign(".Random.seed", state, globalenv()))
  for (row in rows) {
    posterior <- predict(refit(data[-row, ]), data[row, ])$posterior
    left_out$posterior[row, ] <- posterior
    left_out$class[row] <- colnames(posterior)[which.max(posterior)]
  }
  left_out
}

describe_discriminant <- function(fit) {
  fit <- unclass(fit)[setdiff(names(fit), c("call", "terms", "xlevels", "contrasts"))]
  fit$left_out <- if (!is.null(fit$left_out)) lapply(fit$left_out, unname)
  for (name in c("means", "scaling")) fit[[name]] <- unname(fit[[name]])
  fit
}

# `part` is "class", "posterior" or "x".
predict_groups <- function(fit, input, part, prior, method, ...) {
  unname(predict(fit, input$data, prior = prior, method = method, ...)[[part]])
}
