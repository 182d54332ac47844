library(e1071)

outcome <- function(fit, rows, ...) {
  suppressWarnings(list(
    class = predict(fit, rows, ...), raw = predict(fit, rows, "raw", ...), printed = printed(print(fit))
  ))
}

tennis <- read.csv("../../pyrclass/datasets/data/play_tennis.csv", row.names = 1)
days <- data.frame(outlook = c("rainy", "overcast"), temp = "hot", humidity = "high", wind = "weak")
stores <- ISLR2::Carseats[c("ShelveLoc", "Sales", "Price", "Urban", "US")]
stores$US <- stores$US == "Yes"
stores$Sales[c(2, 5)] <- stores$Urban[c(3, 5)] <- NA
long <- data.frame(Petal.Length = c(7, 9))
binned <- function(inner) {
  cuts <- lapply(iris[1:4], function(x) cut(x, c(-Inf, inner(x), Inf)))
  flowers <- data.frame(cuts, Species = iris$Species)
  outcome(naiveBayes(Species ~ ., flowers, laplace = 1), flowers[seq(1, 150, 5), ])
}
logged <- transform(iris, Petal.Length = log(Petal.Length))

list(
  stores = outcome(naiveBayes(ShelveLoc ~ ., stores, laplace = 0.5), stores[1:30, ]),
  thresholds = outcome(naiveBayes(ShelveLoc ~ ., stores), stores[1:30, ], threshold = 0.05, eps = 0.01),
  text = outcome(naiveBayes(play ~ ., tennis, laplace = 1), days),
  underflow = outcome(naiveBayes(Species ~ Petal.Length, iris), long),
  ignored = outcome(naiveBayes(Species ~ log(Petal.Length) + Sepal.Width, iris), iris[seq(1, 150, 5), ]),
  logged = outcome(naiveBayes(Species ~ Petal.Length + Sepal.Width, logged), logged[seq(1, 150, 5), ]),
  width = binned(function(x) seq(min(x), max(x), length.out = 5)[2:4]),
  frequency = binned(function(x) quantile(x, 1:3 / 4))
)
