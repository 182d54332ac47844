# gbm::gbm. `input` is list(formula, data, weights), and the formula is always `v0_ ~ .`.
#
# gbm() cross-validates on a cluster, which embedded R must not start, or else attaches its package
# and prints. So the folds are fitted here, with the same draws, by the function that it calls.

predictors <- function(input) {
  x <- input$data[names(input$data) != "v0_"]
  flags <- vapply(x, is.logical, NA)
  if (any(flags)) x[flags] <- lapply(x[flags], as.numeric)
  x
}

fit_gbm <- function(input, n_train, cv_folds, stratified, continues_last_fold, aligns_fold_weights,
                    distribution, ...) {
  x <- predictors(input)
  y <- if (is.factor(input$data$v0_)) as.integer(input$data$v0_) - 1 else as.numeric(input$data$v0_)
  # The caller has already warned of constant columns, which is all that gbm.fit warns of.
  boost <- function(x, y, weights, n_train) {
    suppressWarnings(gbm::gbm.fit(
      x, y, w = weights, nTrain = n_train, distribution = distribution, ...,
      keep.data = FALSE, verbose = FALSE
    ))
  }
  validation <- NULL
  if (cv_folds) {
    groups <- gbm::getCVgroup(list(name = distribution), stratified, y, seq_len(n_train), cv_folds)
    seeds <- as.integer(runif(cv_folds, 1 - 2^31, 2^31))
    state <- globalenv()$.Random.seed
    fits <- lapply(seq_len(cv_folds), function(fold) {
      set.seed(seeds[fold])
      rows <- order(groups == fold)
      weights <- if (aligns_fold_weights) input$weights[rows] else input$weights
      boost(x[rows, , drop = FALSE], y[rows], weights, sum(groups != fold))
    })
    if (!continues_last_fold) assign(".Random.seed", state, globalenv())
    validation <- pool_folds(fits, groups, x)
  }
  fit <- boost(x, y, input$weights, n_train)
  fit[names(validation)] <- validation
  fit
}

pool_folds <- function(fits, groups, x) {
  held_out <- split(seq_along(groups), groups)
  totals <- do.call(cbind, Map(function(fit, rows) fit$valid.error * length(rows), fits, held_out))
  error <- rowSums(totals) / length(groups)
  best <- c(which.min(error), 1)[1]
  links <- Map(function(fit, rows) predict(fit, x[rows, , drop = FALSE], best), fits, held_out)
  list(cv.error = error, cv.fitted = unsplit(links, groups))
}

describe_gbm <- function(fit) {
  field <- function(position) lapply(fit$trees, `[[`, position)
  curves <- c("fit", "train.error", "valid.error", "oobag.improve", "cv.error", "cv.fitted")
  c(
    unclass(fit)[intersect(c("initF", curves), names(fit))],
    list(
      sizes = lengths(field(1)),
      nodes = lapply(1:8, function(position) unlist(field(position))),
      sides = unlist(fit$c.splits)
    )
  )
}

predict_gbm <- function(fit, input, counts) as.vector(predict(fit, predictors(input), counts))
