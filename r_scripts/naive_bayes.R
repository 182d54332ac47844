# e1071::naiveBayes. `input` is list(formula, data), and its data have the response first.

# The predictors at `binned` are cut at their `breaks`. Those at `text` go in as character columns.
fit_naive_bayes <- function(input, laplace, binned, breaks, text) {
  x <- discretised(input$data[-1], binned, breaks)
  known <- lapply(x[text], levels)
  if (length(text)) x[text] <- lapply(x[text], as.character)
  fit <- e1071::naiveBayes(x, input$data[[1]], laplace = laplace)
  # R sorts text by its own locale. A value seen only in unlabelled rows gets a count of 0.
  fit$tables[text] <- Map(function(values, table, levels) {
    shares <- table[, match(levels, colnames(table)), drop = FALSE]
    shares[, !levels %in% values] <- laplace / rowSums(base::table(input$data[[1]], values))
    `colnames<-`(shares, levels)
  }, x[text], fit$tables[text], known)
  fit$bins <- list(binned, breaks)
  fit
}

discretised <- function(x, binned, breaks) {
  if (!length(binned)) return(x)
  x[binned] <- Map(function(values, inner) {
    factor(cut(values, c(-Inf, inner, Inf), labels = FALSE), seq_len(length(inner) + 1))
  }, x[binned], breaks)
  x
}

# One matrix comes back far more quickly than a table for each predictor.
describe_naive_bayes <- function(fit) {
  list(apriori = as.vector(fit$apriori), tables = unname(do.call(cbind, unname(fit$tables))))
}

predict_naive_bayes <- function(fit, input, wants_class, threshold, eps, keep_defects) {
  x <- discretised(input$data[names(fit$tables)], fit$bins[[1]], fit$bins[[2]])
  result <- predict(fit, x, if (wants_class) "class" else "raw", threshold = threshold, eps = eps)
  lost <- if (eps == 0 && !keep_defects) underflowed_rows(fit, x, threshold)
  if (length(lost)) {
    scores <- log_scores(fit, x[lost, , drop = FALSE], threshold)
    shares <- exp(scores - apply(scores, 1, max))
    if (wants_class) result[lost] <- levels(result)[max.col(scores, "first")]
    else result[lost, ] <- shares / rowSums(shares)
  }
  list(result = unname(result), underflowed = length(lost) > 0)
}

# A row for each value and a column for each class. The cap keeps the squares finite.
densities <- function(table, values, threshold, log = FALSE) {
  sd <- replace(table[, 2], table[, 2] <= 0, threshold)
  outer(values, seq_along(sd), function(value, class) {
    if (!log) return(dnorm(value, table[class, 1], sd[class]))
    dnorm(pmin(abs(value - table[class, 1]) / sd[class], 1e150), log = TRUE) - log(sd[class])
  })
}

underflowed_rows <- function(fit, x, threshold) {
  lost <- logical(nrow(x))
  for (j in which(fit$isnumeric)) {
    lost <- lost | rowSums(densities(fit$tables[[j]], x[[j]], threshold) == 0, na.rm = TRUE) > 0
  }
  which(lost)
}

# As predict scores a row, but with the log density where the density itself is 0.
log_scores <- function(fit, x, threshold) {
  cells <- Map(function(table, values, is_numeric) {
    if (is_numeric) {
      plain <- densities(table, values, threshold)
      logs <- ifelse(plain > 0, log(plain), densities(table, values, threshold, log = TRUE))
    } else {
      shares <- t(unclass(table))[as.integer(values) + is.logical(values), , drop = FALSE]
      logs <- log(ifelse(shares > 0, shares, threshold))
    }
    replace(logs, is.na(logs), 0)
  }, fit$tables, x, fit$isnumeric)
  sums <- rowSums(array(unlist(cells), c(nrow(x), length(fit$apriori), length(x))), dims = 2)
  sums + rep(log(as.vector(fit$apriori)), each = nrow(x))
}
