library(rpart)

carseats <- ISLR2::Carseats
gappy <- carseats
for (j in seq_along(gappy)) gappy[seq(j, 400, by = 6 + j), j] <- NA
gappy$Band <- cut(carseats$Education, c(0, 11, 13, 15, 20), c("a", "b", "c", "d"), ordered_result = TRUE)
gappy$Rich <- carseats$Income > 70
weights <- seq_len(400) %% 5 / 2
asymmetric <- matrix(c(0, 3, 1, 0), 2)

outcome <- function(fitting, rows) {
  set.seed(1)
  fit <- suppressWarnings(fitting)
  list(
    next_uniform = runif(1), printed = printed(print(fit)), printcp = printed(printcp(fit)),
    summary = printed(summary(fit)), cptable = unname(fit$cptable), where = I(head(unname(fit$where), 60)),
    splits = unname(fit$splits), csplit = fit$csplit, importance = as.list(fit$variable.importance),
    matrix = unname(predict(fit, head(rows, 25), type = "matrix")),
    residuals = lapply(
      c(usual = "usual", pearson = "pearson", deviance = "deviance"),
      function(type) unname(head(suppressWarnings(residuals(fit, type)), 20))
    )
  )
}

set.seed(1)
plain <- rpart(Kyphosis ~ ., kyphosis)
held_out <- xpred.rpart(plain, 5)
set.seed(1)
all_values <- xpred.rpart(plain, 5, return.all = TRUE)
set.seed(1)
deep <- rpart(Sales ~ ., carseats, cp = 0)
least <- which.min(deep$cptable[, "xerror"])
near <- which(deep$cptable[, "xerror"] <= sum(deep$cptable[least, c("xerror", "xstd")]))[1]

list(
  fits = list(
    kyphosis = outcome(rpart(Kyphosis ~ ., kyphosis), kyphosis),
    iris = outcome(rpart(Species ~ ., iris, parms = list(split = "information"), minbucket = 2), iris),
    painters = outcome(rpart(School ~ ., MASS::painters), MASS::painters),
    gaps = outcome(rpart(Sales ~ ., gappy, cp = 0.03), gappy),
    staying = outcome(rpart(ShelveLoc ~ ., gappy, weights, usesurrogate = 0, surrogatestyle = 1, maxdepth = 2), gappy),
    loss = outcome(rpart(Kyphosis ~ ., kyphosis, parms = list(loss = asymmetric, prior = c(0.6, 0.4)), cost = c(1, 2, 3)), kyphosis),
    rates = outcome(rpart(cbind(Age, Advertising) ~ US + Band + Rich + log(Price), gappy, cp = 0.005), gappy),
    root = outcome(rpart(Kyphosis ~ ., kyphosis, cp = 0.5), kyphosis),
    pruned = outcome(prune(rpart(Sales ~ ., gappy), cp = 0.05), gappy),
    pruned_to_root = outcome(prune(rpart(Kyphosis ~ ., kyphosis), cp = 0.5), kyphosis),
    snipped = outcome(snip.rpart(rpart(Sales ~ ., gappy, cp = 0.03, xval = 0), 2), gappy)
  ),
  short_summary = printed(summary(plain, cp = 0.1, digits = 4)),
  paths = path.rpart(plain, c(3, 22), print.it = FALSE),
  xpred = list(values = unname(held_out), names = colnames(held_out), all = matrix(aperm(all_values, c(1, 3, 2)), 81)),
  chosen = list(min = deep$cptable[least, "nsplit"] + 1, `1se` = deep$cptable[near, "nsplit"] + 1),
  minbucket = sapply(0:1, function(size) nrow(rpart(Sales ~ ., carseats, minsplit = 20, minbucket = size, xval = 0)$frame))
)
