library(e1071)
dir.create("rds", showWarnings = FALSE)

# A formula carries its environment into the file, so the fits are made in the global one.
set.seed(1)
fits <- evalq({
  stores <- ISLR2::Carseats[1:80, ]
  list(
    svm = svm(ShelveLoc ~ log(Price) + US * Sales + Urban + poly(Age, 2), stores, probability = TRUE),
    svm_numbers = svm(Advertising > 0 ~ Sales + US, stores, type = "C-classification", scale = FALSE),
    svm_regression = svm(Sales ~ sqrt(Price) + ShelveLoc, stores, kernel = "polynomial", cross = 3)
  )
}, globalenv())
for (name in names(fits)) saveRDS(fits[[name]], file.path("rds", paste0(name, ".rds")))

rows <- tail(ISLR2::Carseats, 15)
c(
  lapply(fits, function(fit) list(predicted = unname(predict(fit, rows)), summary = printed(print(summary(fit))))),
  list(prob = attr(predict(fits$svm, rows, probability = TRUE), "probabilities")[, fits$svm$levels])
)
