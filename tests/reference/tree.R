library(tree)

# cv.tree looks for a fit's data in the global environment.
carseats <<- transform(ISLR2::Carseats, High = factor(ifelse(Sales <= 8, "No", "Yes")))
boston <<- ISLR2::Boston
tips <<- reshape2::tips
gappy <- iris
gappy[seq(3, 150, 7), "Petal.Length"] <- NA
gappy[seq(5, 150, 11), "Petal.Width"] <- NA
gappy <<- gappy

described <- function(fit) {
  frame <- fit$frame
  list(
    node = I(as.integer(row.names(frame))), var = I(frame$var), n = I(frame$n), dev = I(frame$dev),
    yval = I(frame$yval), cutleft = I(unname(frame$splits[, 1])), yprob = frame$yprob,
    where = unname(fit$where), printed = printed(print(fit)), summary = printed(print(summary(fit)))
  )
}
validated <- function(seed, fit, ...) {
  set.seed(seed)
  c(unclass(do.call(cv.tree, list(fit, ...))), next_uniform = runif(1))
}

plain <- tree(Species ~ ., iris)
passed <- tree(Species ~ ., gappy, na.action = na.pass)
loss <- matrix(c(0, 1, 1, 2, 0, 0.7, 1, 3, 0), 3)

set.seed(2)
train <- sample(1:400, 200)
seats <- tree(High ~ . - Sales, carseats, subset = train)
seats_run <- list(class = predict(seats, carseats[-train, ], type = "class"), next_uniform = runif(1))

set.seed(1)
rows <- sample(1:506, 253)
homes <- tree(medv ~ ., boston, subset = rows)
homes_cv <- c(unclass(cv.tree(homes)), next_uniform = runif(1))

# What cv.tree would give if its folds kept the settings and the weights.
corrected <- local({
  grow <- function(data) tree(medv ~ ., data, weights = rep(2, nrow(data)), mindev = 0.002, minsize = 30)
  k <- prune.tree(grow(boston))$k
  set.seed(3)
  folds <- sample(5, 506, replace = TRUE)
  sapply(1:5, function(fold) {
    held <- boston[folds == fold, ]
    prune.tree(grow(boston[folds != fold, ]), k = k, newdata = held, nwts = rep(2, nrow(held)))$dev
  })
})

wide <- data.frame(f = factor(sprintf("l%02d", rep(1:30, 6))), y = rep(1:30, 6) %% 2)
stamps <- data.frame(x = 1000001:1000020, y = rep(0:1, each = 10))

list(
  fits = lapply(list(
    plain = plain,
    passed = passed,
    seats = seats,
    homes = homes,
    tips = tree(tip ~ ., tips, mindev = 0.004, mincut = 8),
    factors = tree(sex ~ day + time, tips, mindev = 0.001),
    ordered = tree(ShelveLoc ~ ordered(US) + factor(Education) + log(Price), carseats),
    lone = tree(Species ~ ., iris, mindev = 0.9),
    gini = tree(Species ~ ., iris, split = "gini"),
    weighted = tree(tip ~ total_bill + day, tips, weights = size),
    no_response = tree(Petal.Width ~ ., gappy, na.action = na.pass),
    best = prune.misclass(seats, best = 9),
    at_k = prune.tree(homes, k = 900),
    snipped = snip.tree(passed, 12)
  ), described),
  sequences = list(
    deviance = unclass(prune.tree(passed)),
    misclass = unclass(prune.misclass(passed)),
    loss = unclass(prune.misclass(passed, loss = loss)),
    k = unclass(prune.tree(passed, k = c(0, 5, 50))),
    newdata = unclass(prune.tree(passed, newdata = iris[c(TRUE, FALSE), ], nwts = 1:75, eps = 0.01))
  ),
  sequence_printed = printed(print(prune.tree(seats))),
  cv = list(
    deviance = validated(1, plain),
    misclass = validated(1, plain, FUN = quote(prune.misclass)),
    loss = validated(1, plain, FUN = quote(prune.misclass), K = 4, loss = loss),
    rand = validated(1, plain, rand = rep(3:1, 50)),
    k = validated(1, plain, k = c(1, 10, 100))
  ),
  seats_run = seats_run,
  seats_cv = validated(7, seats, FUN = quote(prune.misclass)),
  homes_cv = homes_cv,
  forgetful = validated(3, tree(medv ~ ., boston, weights = rep(2, 506), mindev = 0.002, minsize = 30), K = 5),
  corrected = corrected,
  predicted = list(
    prob = predict(passed, gappy), where = predict(passed, gappy, type = "where"),
    split = predict(passed, gappy, split = TRUE),
    class = local({set.seed(1); predict(passed, gappy, type = "class")}), next_uniform = runif(1),
    recounted = predict(passed, iris[1:120, ], type = "tree")$frame[c("n", "dev")]
  ),
  misclass = misclass.tree(passed),
  misclass_detail = misclass.tree(passed, detail = TRUE),
  residuals = sapply(c("usual", "pearson", "deviance"), residuals, object = passed, simplify = FALSE),
  unrouted = predict(tree(y ~ f, wide), wide),
  coarse = predict(tree(y ~ x, stamps), stamps)
)
