# The package tree. `input` is list(formula, data, weights), `controls` is list(mincut, minsize,
# mindev, split) and `cost` is list(method, loss, eps).

fit_tree <- function(input, controls, ordered) grow(model_for(input, ordered), controls)

# tree asks the j-th column of the model frame whether the j-th predictor is ordered. `ordered`
# has the answers of the user's own formula, whose removed variables are not in `input`.
model_for <- function(input, ordered) {
  model <- model.frame(input$formula, input$data, na.action = na.pass)
  model[["(weights)"]] <- input$weights
  if (all(vapply(model, is.ordered, NA)[seq_along(ordered)] == ordered)) return(model)
  filler <- function(flag) factor(rep(1L, nrow(model)), ordered = flag)
  fillers <- list(filler(FALSE), filler(TRUE))[ordered[-1] + 1]
  names(fillers) <- sprintf("filler%d", seq_along(fillers))
  structure(list2DF(c(model[1], fillers, model[-1])), terms = attr(model, "terms"))
}

grow <- function(model, controls) {
  # tree writes out of bounds when it runs out of nodes. Under weights, a leaf may be one row, and
  # a cut that separates nothing is repeated down to depth 30.
  leaf_rows <- if (is.null(model[["(weights)"]])) controls$mincut else 1
  control <- c(controls[c("mincut", "minsize", "mindev")], nmax = 2 * nrow(model) %/% leaf_rows + 128)
  fit <- tree::tree(model = model, control = control, split = controls$split)
  # A side without weight leaves a node with no fit, or a split with no children.
  leaves <- sum(fit$frame$var == "<leaf>")
  if (any(fit$frame$n == 0) || nrow(fit$frame) != 2 * leaves - 1) stop("the tree is corrupt")
  fit$model <- model
  fit
}

describe_tree <- function(fit) list(frame = fit$frame, where = unname(fit$where))

# predict reduces a model frame to the matrix `x`, of numbers and level numbers. Given that with the
# fit's terms, it builds no frame. It fails on rows without names.
predict_tree <- function(fit, x, type, split) {
  if (!is.null(x)) x <- structure(x, terms = fit$terms, dimnames = list(character(nrow(x)), NULL))
  unname(predict(fit, x, type = type, split = split && nrow(fit$frame) > 1))
}

new_weights <- function(input) if (is.null(input$weights)) rep(1, nrow(input$data)) else input$weights

recount_tree <- function(fit, input, eps) {
  fit <- predict(fit, input$data, type = "tree", nwts = new_weights(input), eps = eps)
  list(n = fit$frame$n, dev = fit$frame$dev, where = unname(fit$where))
}

prune_by <- function(fit, cost, ...) {
  tree::prune.tree(fit, method = cost$method, loss = cost$loss, eps = cost$eps, ...)
}

prune_sequence <- function(fit, cost, k, input) {
  unclass(prune_by(fit, cost, k = k, newdata = input$data, nwts = new_weights(input)))
}

# A tree that is cut back to its root loses the class that predict needs.
still_a_tree <- function(fit) structure(fit, class = union(class(fit), "tree"))

prune_at <- function(fit, cost, k) still_a_tree(prune_by(fit, cost, k = k))

snip_nodes <- function(fit, nodes) still_a_tree(tree::snip.tree(fit, nodes))

draw_folds <- function(fit, count) sample(count, length(fit$where), replace = TRUE)

# cv.tree's loop, but with the given settings and weights, and with each fold's costs kept apart.
fold_costs <- function(fit, folds, controls, cost, k, held_weights) {
  if (is.null(held_weights)) held_weights <- rep(1, length(folds))
  costs <- vapply(unique(folds), function(fold) {
    held <- folds == fold
    learnt <- grow(fit$model[!held, , drop = FALSE], controls)
    # prune.tree computes the cost of a lone root well enough, but refuses to by its class.
    class(learnt) <- "tree"
    prune_by(learnt, cost, k = k, newdata = fit$model[held, , drop = FALSE], nwts = held_weights[held])$dev
  }, k)
  t(costs)
}
