library(class)

outcome <- function(call) {
  set.seed(1)
  winner <- call
  list(class = as.character(winner), prob = attr(winner, "prob"), next_uniform = runif(1))
}

odd <- seq(1, 150, 2)
x <- as.matrix(iris[1:2])
y <- iris$Species
standard <- scale(x[odd, ])
stores <- ISLR2::Carseats[1:120, c("Sales", "Price", "Urban", "ShelveLoc", "US")]
dummies <- model.matrix(US ~ ., stores)[, -1]
ranks <- transform(stores, ShelveLoc = ordered(ShelveLoc, c("Bad", "Medium", "Good")))
parts <- lapply(ranks[1:4], function(values) {
  if (is.factor(values) && !is.ordered(values)) return(outer(values, values, "!="))
  as.matrix(dist(as.numeric(values))) / diff(range(as.numeric(values)))
})
gower <- Reduce(`+`, parts) / 4 + diag(Inf, 120)

set.seed(1)
left_out <- sapply(1:8, function(k) mean(knn.cv(x, y, k) != y))
set.seed(1)
fold <- sample(rep_len(1:5, 150))
wrong <- sapply(1:5, function(f) {
  train <- scale(x[fold != f, ])
  test <- scale(x[fold == f, ], attr(train, "scaled:center"), attr(train, "scaled:scale"))
  sapply(c(1, 4, 9), function(k) sum(knn(train, test, y[fold != f], k) != y[fold == f]))
})

list(
  one = outcome(knn(x[odd, ], x[-odd, ], y[odd], 1, prob = TRUE)),
  four = outcome(knn(x[odd, ], x[-odd, ], y[odd], 4, prob = TRUE)),
  doubt = outcome(knn(x[odd, ], x[-odd, ], y[odd], 5, l = 4, prob = TRUE)),
  seats = outcome(knn(x[odd, ], x[-odd, ], y[odd], 6, prob = TRUE, use.all = FALSE)),
  scaled = outcome(knn(
    standard, scale(x[-odd, ], attr(standard, "scaled:center"), attr(standard, "scaled:scale")),
    y[odd], 3, prob = TRUE
  )),
  left_out = outcome(knn.cv(x, y, 4, prob = TRUE, use.all = FALSE)),
  dummies = outcome(knn.cv(dummies, stores$US, 4, prob = TRUE)),
  gower = unname(apply(gower, 1, function(d) mean(stores$US[d^2 <= sort(d)[5]^2 * 1.0001] == "Yes"))),
  left_out_errors = left_out,
  fold_errors = rowSums(wrong) / 150
)
