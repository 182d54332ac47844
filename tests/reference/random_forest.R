library(randomForest)
pdf(NULL)

carseats <- ISLR2::Carseats
carseats$High <- factor(carseats$Sales > 8)
few <- carseats[1:60, 1:11]
later <- carseats[61:70, 1:11]
seeded <- function(value) {
  set.seed(1)
  c(value, next_uniform = runif(1))
}
bare <- function(x) unname(unclass(x))

# The figures of a default fit.
figures <- function(...) seeded({
  fit <- randomForest(...)
  list(
    printed = printed(print(fit)), nodes = I(treesize(fit, FALSE)), impurity = fit$importance[, 1],
    error = if (fit$type == "regression") fit$mse[fit$ntree] else fit$err.rate[fit$ntree, 1],
    root = getTree(fit)[1, 3:4]
  )
})

# Every field and helper, on few rows.
everything <- function(response, ...) seeded({
  x <- few[names(few) != response]
  fit <- randomForest(
    x, few[[response]], later[names(x)], later[[response]], ntree = 20, localImp = TRUE,
    proximity = TRUE, keep.forest = TRUE, keep.inbag = TRUE, ...
  )
  classes <- fit$type == "classification"
  each <- predict(fit, later, predict.all = TRUE, nodes = TRUE)
  fields <- c("predicted", "votes", "err.rate", "confusion", "mse", "rsq")
  own <- function(part) lapply(part[intersect(fields, names(part))], function(field) {
    if (is.factor(field)) field else bare(field)
  })
  list(
    printed = printed(print(fit)), oob = own(fit), test = own(fit$test),
    oob_times = fit$oob.times, inbag = bare(fit$inbag), proximity = bare(fit$proximity[1:5, ]),
    test_proximity = bare(fit$test$proximity[1:3, ]), coefs = fit$coefs,
    raw = bare(fit$importance), scaled = bare(importance(fit)), sd = bare(cbind(fit$importanceSD)),
    importance_names = colnames(fit$importance), local = bare(fit$localImportance[, 1:10]),
    tree = bare(getTree(fit, 3)), labelled = as.list(getTree(fit, 3, TRUE)[c(3, 6)]),
    leaves = treesize(fit), used = bare(varUsed(fit, by.tree = TRUE)),
    aggregate = each$aggregate, individual = bare(each$individual), nodes = bare(attr(each, "nodes")),
    new_proximity = bare(predict(fit, later, proximity = TRUE)$proximity),
    margin = if (classes) bare(margin(fit)), outlier = if (classes) bare(outlier(fit)),
    mds = bare(MDSplot(fit, few$US)$points),
    price = partialPlot(fit, few, "Price", "Good", plot = FALSE, n.pt = 7),
    us = partialPlot(fit, few, "US", w = few$Age, plot = FALSE)
  )
})

# Two trees tie on many rows, and each call continues from the one before.
ties <- seeded({
  fit <- randomForest(ShelveLoc ~ ., few, ntree = 2)
  rows <- carseats[101:160, ]
  list(
    first = predict(fit, rows), votes = bare(predict(fit, rows, "vote", norm.votes = FALSE)),
    third = predict(fit, rows), cutoff = predict(fit, rows, cutoff = c(0.2, 0.4, 0.4))
  )
})

gappy <- few[c("Sales", "Price", "Age", "ShelveLoc", "US")]
gappy$Price[c(2, 9, 30, 41)] <- NA
gappy$ShelveLoc[c(3, 9, 50)] <- NA
tuned <- function(x, y, ...) seeded({
  capture.output(result <- tuneRF(x, y, trace = FALSE, plot = FALSE, ...))
  list(table = bare(result))
})

set.seed(1)
keys <- lapply(c(1, 2, 5, 11, 12, 13, 40, 300), function(n) sample(4, n, TRUE))

list(
  black = MASS::Boston$black,
  figures = list(
    iris_1 = figures(Species ~ ., iris, ntree = 1),
    iris = figures(Species ~ ., iris),
    carseats = figures(High ~ . - Sales, carseats),
    spam = figures(type ~ ., packaged("spam", "kernlab"), ntree = 10),
    boston_1 = figures(medv ~ ., MASS::Boston, ntree = 1),
    boston = figures(medv ~ ., MASS::Boston)
  ),
  ShelveLoc = everything("ShelveLoc", classwt = c(1, 3, 2)),
  Sales = everything("Sales", nPerm = 2, corr.bias = TRUE),
  ties = ties,
  unsupervised = seeded({
    fit <- randomForest(~., few, ntree = 10)
    list(printed = printed(print(fit)), proximity = bare(fit$proximity[1:5, ]), outlier = bare(outlier(fit)))
  }),
  rough = na.roughfix(gappy),
  imputed = seeded({
    capture.output(result <- rfImpute(US ~ ., gappy, iter = 2, ntree = 40))
    list(frame = result)
  }),
  tuned_classes = tuned(carseats[2:11], carseats$High, ntreeTry = 20, improve = 0.01),
  tuned_numbers = tuned(carseats[2:11], carseats$Sales, ntreeTry = 10, stepFactor = 1.5),
  sorts = lapply(keys, function(x) {
    list(keys = I(x), order = I(sort.int(as.numeric(x), method = "quick", index.return = TRUE)$ix))
  })
)
