library(rpart)
dir.create("rds", showWarnings = FALSE)

carseats <- ISLR2::Carseats
carseats$Band <- cut(carseats$Education, c(0, 12, 15, 20), c("low", "mid", "high"), ordered_result = TRUE)
carseats$`in town` <- as.character(carseats$Urban)
carseats$Rich <- carseats$Income > 70
carseats$Price[seq(1, 400, by = 7)] <- NA
carseats$Sales[30:31] <- NA
rows <- carseats[1:20, ]

set.seed(1)
fits <- list(
  rpart = rpart(ShelveLoc ~ log(Price) + Sales + US + Band + `in town` + Rich + scale(Age), carseats, cp = 0.005),
  rpart_numbers = prune(rpart(Sales ~ . - Urban, carseats), cp = 0.03),
  rpart_logical = rpart(Sales > 8 ~ Price + ShelveLoc, carseats, method = "class", xval = 0),
  rpart_rates = rpart(cbind(Age, Advertising) ~ US + Price + offset(log(Income)), carseats),
  rpart_root = rpart(Urban ~ Age, carseats, cp = 0.5)
)
for (name in names(fits)) saveRDS(fits[[name]], file.path("rds", paste0(name, ".rds")))
saveRDS(rows, "rds/rpart_rows.rds")

lapply(fits, function(fit) {
  list(matrix = unname(predict(fit, rows, type = "matrix")), printed = printed(print(fit)))
})
