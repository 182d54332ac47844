library(C50)

outcome <- function(data, fit) {
  set.seed(1)
  force(fit)
  rows <- data[seq(1, nrow(data), by = 7), ]
  # The second line has the date.
  report <- strsplit(fit$output, "\n")[[1]][-2]
  importance <- function(metric) {
    table <- C5imp(fit, metric)
    as.list(setNames(table$Overall, rownames(table)))[fit$predictors]
  }
  list(
    next_uniform = runif(1),
    printed = printed(print(fit)),
    summary = I(report[!startsWith(report, "Time:")]),
    size = I(fit$size),
    boosting = fit$boostResults,
    usage = importance("usage"),
    splits = importance("splits"),
    class = predict(fit, rows),
    prob = if (fit$cost == "") unname(predict(fit, rows, type = "prob"))
  )
}

seats <- ISLR2::Carseats
costs <- rbind(c(0, 3, 1), c(1, 0, 4), c(2, 1, 0))
dimnames(costs) <- rep(list(levels(iris$Species)), 2)

list(
  tree = outcome(iris, C5.0(Species ~ ., iris)),
  rules = outcome(iris, C5.0(Species ~ ., iris, rules = TRUE, control = C5.0Control(bands = 3))),
  boosted = outcome(seats, C5.0(
    ShelveLoc ~ Sales + Price + US, seats, trials = 4, control = C5.0Control(minCases = 9)
  )),
  sampled = outcome(seats, C5.0(
    ShelveLoc ~ Sales + Price, seats, trials = 3, control = C5.0Control(sample = 0.5)
  )),
  costs = outcome(iris, C5.0(
    Species ~ ., iris, costs = costs, control = C5.0Control(CF = 0.1, winnow = TRUE)
  )),
  weights = outcome(iris, C5.0(iris[2:4], iris$Species, weights = iris$Sepal.Length))
)
