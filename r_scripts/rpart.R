# rpart::rpart. `input` is list(formula, data, weights), and `settings` is list(method, parms,
# control, cost). `xval` is a number of folds, or the fold of each row.

grow_rpart <- function(input, settings, xval, keep_x = FALSE) {
  control <- settings$control
  control$xval <- xval
  rpart::rpart(
    input$formula, input$data,
    weights = weights_, na.action = na.pass, method = settings$method, parms = settings$parms,
    control = control, cost = settings$cost, x = keep_x
  )
}

# With a `tolerance`, the errors are worked out anew, and replace R's if they differ by more.
fit_rpart <- function(input, settings, xval, tolerance) {
  if (is.null(tolerance) || all(xval == 0)) return(grow_rpart(input, settings, xval))
  folds <- fold_labels(xval, nrow(input$data))
  fit <- grow_rpart(input, settings, folds, keep_x = TRUE)
  if (nrow(fit$frame) > 1) {
    right <- right_errors(fit, settings$cost, folds)
    own <- fit$cptable[, "xerror"]
    same <- right[, 1] == own | abs(right[, 1] - own) <= tolerance * abs(own)
    if (!isTRUE(all(same | (is.na(right[, 1]) & is.na(own))))) {
      fit$cptable[, c("xerror", "xstd")] <- right
      fit$corrected <- TRUE
    }
  }
  fit$x <- NULL
  fit
}

fold_labels <- function(xval, n) {
  if (length(xval) > 1) xval else sample(rep(seq_len(xval), length.out = n), n)
}

right_errors <- function(fit, cost, folds) {
  cp <- fit$cptable[, "CP"]
  thresholds <- c(10 * cp[1], suppressWarnings(sqrt(cp[-1] * cp[-length(cp)])))
  predicted <- held_out_values(fit, cost, folds, thresholds, FALSE)
  sums <- apply(predicted, 2, function(values) {
    errors <- row_errors(fit, values)
    c(sum(errors * fit$wt), sum(errors^2 * fit$wt))
  })
  spread <- suppressWarnings(sqrt(sums[2, ] - sums[1, ]^2 / sum(fit$wt)))
  cbind(sums[1, ], spread) * (1 / fit$frame$dev[1])
}

row_errors <- function(fit, values) {
  y <- fit$y
  if (fit$method == "anova") return((y - values)^2)
  if (fit$method == "class") {
    shares <- fit$frame$yval2[1, 1 + seq_along(fit$parms$prior)] / fit$frame$wt[1]
    factors <- as.vector(fit$parms$prior) / ifelse(shares > 0, shares, 1)
    return(factors[y] * fit$parms$loss[cbind(y, values)])
  }
  events <- y[, 2]
  expected <- values * y[, 1]
  if (fit$parms[["method"]] == 2) return((sqrt(events) - sqrt(expected))^2)
  -2 * (events - expected + ifelse(events > 0, events * log(expected / events), 0))
}

# xpred.rpart writes as many columns as the latest fitted tree has rows in its cp table, whatever
# it is asked for. So `fit` must be that tree, and it is asked for exactly that many at a time.
# It looks for the costs in the call, under a name that rpart does not accept.
# Below the fit's own cp, a row would be sent past its leaf and get whatever is in memory.
held_out_values <- function(fit, cost, folds, cp, return_all) {
  fit$call$costs <- cost
  width <- nrow(fit$cptable)
  cp <- pmax(cummin(replace(cp, is.na(cp), Inf)), fit$control$cp)
  values <- array(0, c(length(folds), length(cp), if (return_all) fit$numresp else 1))
  for (part in split(seq_along(cp), (seq_along(cp) - 1) %/% width)) {
    asked <- cp[part[pmin(seq_len(width), length(part))]]
    given <- rpart::xpred.rpart(fit, folds, asked, return_all)
    values[, part, ] <- array(given, c(length(folds), width, dim(values)[3]))[, seq_along(part), ]
  }
  values
}

xpred_rpart <- function(input, settings, xval, cp, return_all) {
  folds <- fold_labels(xval, nrow(input$data))
  fit <- grow_rpart(input, settings, 0, keep_x = TRUE)
  held_out_values(fit, settings$cost, folds, cp, return_all)
}

prune_rpart <- function(fit, cp) rpart::prune(fit, cp = cp)

snip_rpart <- function(fit, toss) rpart::snip.rpart(fit, toss)

# Predicting each node's own position gives all types at once, also where R's "prob" fails.
nodes_reached <- function(fit, input) {
  fit$frame$yval <- seq_len(nrow(fit$frame))
  # The rows are already coded as the fit's, and having terms spares them a second model frame.
  rows <- structure(data.matrix(input$data), terms = fit$terms)
  unname(predict(fit, rows, type = "vector"))
}

describe_rpart <- function(fit) {
  parts <- c("frame", "splits", "csplit", "variable.importance", "corrected")
  c(
    unclass(fit)[intersect(parts, names(fit))],
    list(cptable = unname(fit$cptable), where = unname(fit$where))
  )
}
