library(nnet)
dir.create("rds", showWarnings = FALSE)

carseats <- ISLR2::Carseats
old <- carseats[21:140, ]
gapped <- old[old$ShelveLoc != "Bad", ]
set.seed(1)
fits <- list(
  nnet = nnet(ShelveLoc ~ log(Price) + Sales * US + poly(Age, 2), old, size = 2, decay = 0.1, trace = FALSE),
  nnet_two = nnet(US ~ scale(Advertising) + ShelveLoc, old, size = 1, skip = TRUE, decay = 0.1, trace = FALSE),
  nnet_linear = nnet(log(Sales + 1) ~ I(Price / 100) + Urban, old, size = 2, linout = TRUE, trace = FALSE),
  nnet_gap = suppressWarnings(nnet(ShelveLoc ~ Sales, gapped, size = 1, trace = FALSE)),
  multinom = multinom(ShelveLoc ~ log(Price) + Sales * US + poly(Age, 2), old, Hess = TRUE, trace = FALSE),
  multinom_two = multinom(Sales > 8 ~ scale(Price) + ShelveLoc, old, trace = FALSE),
  multinom_counts = multinom(cbind(Age, Education, Advertising) ~ Urban + Sales, old, trace = FALSE)
)
for (name in names(fits)) saveRDS(fits[[name]], file.path("rds", paste0(name, ".rds")))
saveRDS(nnet(cbind(Sales, Age) ~ Price, old, size = 1, linout = TRUE, trace = FALSE), "rds/nnet_several.rds")

expected <- lapply(fits, function(fit) {
  type <- if (inherits(fit, "multinom")) "probs" else "raw"
  list(outputs = unname(cbind(predict(fit, carseats[1:20, ], type = type))), printed = printed(print(fit)))
})
expected$multinom$errors <- unname(summary(fits$multinom)$standard.errors)
expected
