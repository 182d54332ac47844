# ipred::bagging. `input` is list(formula, data).

fit_bagging <- function(input, nbagg, ns, control, coob) {
  fit <- ipred::bagging(
    input$formula, input$data,
    na.action = na.pass, nbagg = nbagg, ns = ns, control = control
  )
  # Predicting would otherwise drop the rows without any predictor, and shift the others.
  fit$mtrees[[1]]$btree$call$na.action <- na.pass
  if (coob && is.factor(fit$y)) {
    fit$err <- mean(as.integer(predict_bagging(fit, NULL, "class", "majority")) != as.integer(fit$y))
  } else if (coob) {
    fit$err <- sqrt(mean((predict(fit) - fit$y)^2, na.rm = TRUE))
  }
  fit
}

# A tree whose sample lacks the last classes has no columns for them, on which "prob" fails.
with_all_classes <- function(member, count) {
  values <- member$btree$frame$yval2
  known <- seq_len((ncol(values) - 2) / 2)
  zeros <- matrix(0, nrow(values), count - length(known))
  member$btree$frame$yval2 <- cbind(
    values[, c(1, 1 + known), drop = FALSE], zeros, values[, 1 + length(known) + known, drop = FALSE],
    zeros, values[, ncol(values)]
  )
  member
}

# Without `input`, the predictions are out of bag.
predict_bagging <- function(fit, input, type, aggregation) {
  oob <- is.null(input)
  rows <- if (oob) fit$X else input$data
  ask <- function(rows, ...) {
    if (!oob) return(unname(predict(fit, rows, aggregation = aggregation, ...)))
    fit$X <- rows
    unname(predict(fit, aggregation = aggregation, ...))
  }
  if (!is.factor(fit$y)) return(ask(rows))
  if (aggregation == "average") fit$mtrees <- lapply(fit$mtrees, with_all_classes, nlevels(fit$y))
  n <- nrow(rows)
  lone <- function(member) sum(tabulate(member$bindx, n) == 0) == 1
  if (n > 1 && !(oob && any(vapply(fit$mtrees, lone, TRUE)))) return(ask(rows, type = type))
  # Where a tree has one row to predict, ipred's matrices turn into vectors and it fails or
  # miscounts. Two spare rows prevent that.
  shares <- ask(rows[c(seq_len(n), 1, 1), , drop = FALSE], type = "prob")[seq_len(n), , drop = FALSE]
  if (type == "prob") shares else apply(replace(shares, is.na(shares), 0), 1, ipred:::uwhich.max)
}

# Texts cross to Python one by one, so the names of the many splits go as factors.
describe_bagging <- function(fit) {
  tree <- function(member) {
    btree <- member$btree
    frame <- btree$frame
    frame$var <- factor(frame$var)
    list(
      frame = frame, splits = unname(btree$splits), split_names = factor(rownames(btree$splits)),
      csplit = btree$csplit, variable.importance = btree$variable.importance,
      cptable = unname(btree$cptable), where = unname(btree$where)
    )
  }
  list(trees = lapply(fit$mtrees, tree), samples = lapply(fit$mtrees, `[[`, "bindx"), err = fit$err)
}
