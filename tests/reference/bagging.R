library(ipred)

outcome <- function(fitting, rows, aggregations) {
  set.seed(1)
  fit <- fitting
  predictions <- lapply(setNames(nm = aggregations), function(aggregation) {
    list(
      new = predict(fit, rows, aggregation = aggregation),
      out_of_bag = predict(fit, aggregation = aggregation),
      prob = if (is.factor(fit$y)) unname(predict(fit, rows, "prob", aggregation))
    )
  })
  list(
    err = fit$err, printed = printed(print(fit)), predictions = predictions, next_uniform = runif(1),
    bindx = fit$mtrees[[3]]$bindx, tree = printed(print(fit$mtrees[[3]]$btree))
  )
}

list(
  classes = outcome(
    bagging(School ~ ., MASS::painters, nbagg = 12, coob = TRUE), MASS::painters,
    c("majority", "average", "weighted")
  ),
  numbers = outcome(
    bagging(Sepal.Width ~ ., iris, nbagg = 12, coob = TRUE), iris, c("average", "weighted")
  )
)
