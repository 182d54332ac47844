# class::knn and class::knn.cv. `input` is list(formula, data), and its data have the response first.

fit_knn <- function(input, is_gower, scaling) {
  terms <- if (!is_gower) delete.response(terms(input$formula, data = input$data))
  x <- coordinates(terms, input$data[-1])
  fit <- list(terms = terms, classes = input$data[[1]], centres = rep(0, ncol(x)), spreads = rep(1, ncol(x)))
  nominal <- logical(ncol(x))
  if (is_gower) {
    nominal <- vapply(input$data[-1], function(values) is.factor(values) && !is.ordered(values), NA)
    fit$caps <- ifelse(nominal, 1, Inf)
  }
  if (scaling != "none") {
    limits <- apply(x, 2, range)
    scaled <- limits[1, ] < limits[2, ] & !nominal
    learnt <- if (scaling == "sd") attributes(scale(x))[c("scaled:center", "scaled:scale")]
              else list(limits[1, ], limits[2, ] - limits[1, ])
    fit$centres[scaled] <- learnt[[1]][scaled]
    fit$spreads[scaled] <- learnt[[2]][scaled]
  }
  fit$points <- rescaled(fit, x)
  fit
}

# Without terms, the predictors themselves, with factors as their level numbers.
coordinates <- function(terms, data) {
  if (is.null(terms)) return(unname(data.matrix(data)) + 0)
  ranked <- vapply(data, is.ordered, NA)
  data[ranked] <- lapply(data[ranked], as.integer)
  x <- model.matrix(terms, model.frame(terms, data, na.action = na.pass))
  unname(x[, attr(x, "assign") > 0, drop = FALSE])
}

rescaled <- function(fit, x) {
  if (all(fit$centres == 0 & fit$spreads == 1)) x else t((t(x) - fit$centres) / fit$spreads)
}

describe_knn <- function(fit) fit[c("points", "centres", "spreads")]

# Without `input`, each training row is classified by the others. NULL means too many ties.
predict_knn <- function(fit, input, k, l, use_all, wants_shares) {
  test <- if (!is.null(input)) rescaled(fit, coordinates(fit$terms, input$data[names(input$data) != "v0_"]))
  # The shares take several calls from one state, which only works row by row if seats are drawn.
  by_row <- !is.null(fit$caps) || (wants_shares && !use_all)
  tryCatch(
    if (by_row) vote_by_row(fit, test, k, l, use_all, wants_shares)
    else vote(fit$points, test, fit$classes, k, l, use_all, wants_shares),
    error = function(problem) {
      if (conditionMessage(problem) != gettext("too many ties in knn", domain = "class")) stop(problem)
    }
  )
}

vote <- function(train, test, classes, k, l, use_all, wants_shares) {
  elect <- function(classes, l) {
    if (is.null(test)) class::knn.cv(train, classes, k, l, TRUE, use_all)
    else class::knn(train, test, classes, k, l, TRUE, use_all)
  }
  before <- globalenv()$.Random.seed
  winner <- elect(classes, l)
  result <- list(class = as.integer(winner), prob = attr(winner, "prob"))
  if (!wants_shares) return(result)
  if (nlevels(classes) == 2 && l == 0) {
    return(c(result, list(shares = cbind(share_of(winner, 1), share_of(winner, 2)))))
  }
  # R gives only the winner's share, so each class stands against the rest on the same neighbours.
  after <- globalenv()$.Random.seed
  on.exit(assign(".Random.seed", after, globalenv()))
  shares <- lapply(seq_len(nlevels(classes))[-1], function(level) {
    assign(".Random.seed", before, globalenv())
    share_of(elect(factor(as.integer(classes) == level, c(TRUE, FALSE)), 0), 1)
  })
  shares <- matrix(as.double(unlist(shares)), length(winner))
  first <- 1 - rowSums(shares)
  c(result, list(shares = cbind(replace(first, first < 1e-12, 0), shares, deparse.level = 0)))
}

share_of <- function(winner, level) {
  ifelse(as.integer(winner) == level, attr(winner, "prob"), 1 - attr(winner, "prob"))
}

# Gower's distances go to knn as the only coordinate, seen from 0.
vote_by_row <- function(fit, test, ...) {
  votes <- lapply(seq_len(nrow(if (is.null(test)) fit$points else test)), function(row) {
    others <- if (is.null(test)) -row else TRUE
    point <- if (is.null(test)) fit$points[row, ] else test[row, ]
    if (is.null(fit$caps)) {
      return(vote(fit$points[others, , drop = FALSE], t(point), fit$classes[others], ...))
    }
    total <- 0
    for (j in seq_along(point)) total <- total + pmin.int(abs(point[j] - fit$points[others, j]), fit$caps[j])
    vote(matrix(total / length(point)), matrix(0), fit$classes[others], ...)
  })
  joined <- function(name) do.call(rbind, lapply(votes, `[[`, name))
  list(class = c(joined("class")), prob = c(joined("prob")), shares = joined("shares"))
}
