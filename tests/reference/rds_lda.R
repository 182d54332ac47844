library(MASS)
dir.create("rds", showWarnings = FALSE)

carseats <- ISLR2::Carseats
carseats$Band <- cut(carseats$Education, c(0, 12, 15, 20), c("low", "mid", "high"), ordered_result = TRUE)
carseats$`in town` <- as.character(carseats$Urban)
carseats$Rich <- carseats$Income > 70
degree <- 2

fits <- list(
  lda = lda(
    ShelveLoc ~ log(Price) + Sales * US + poly(Age, degree) + scale(Income) + Band + `in town` + Rich,
    carseats[-(1:20), ], prior = c(0.2, 0.3, 0.5)
  ),
  lda_removed = lda(ShelveLoc ~ . - Band - Urban - Rich, carseats),
  lda_computed = lda(
    I(Sales > 8) ~ poly(Price, 2, raw = TRUE) + scale(Age, center = FALSE) + factor(Education > 12) +
      I(-Income^2 / (1 + Advertising)) + ShelveLoc:Price,
    carseats
  )
)
for (name in names(fits)) saveRDS(fits[[name]], file.path("rds", paste0(name, ".rds")))
saveRDS(carseats[1:20, ], "rds/lda_rows.rds")

lapply(fits, function(fit) {
  predicted <- predict(fit, carseats[1:20, ])
  list(class = predicted$class, posterior = predicted$posterior, printed = printed(print(fit)))
})
