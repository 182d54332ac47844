dir.create("rds", showWarnings = FALSE)
options(useFancyQuotes = FALSE)

# A formula carries its environment into the file, so the fits are made in the global one.
fits <- evalq({
  stores <- ISLR2::Carseats[1:90, ]
  stores$Price[3] <- NA
  saveRDS(glm(US ~ Price, binomial("probit"), stores[1:20, ]), "rds/logistic_probit.rds")
  list(
    logistic = glm(Urban ~ log(Price) + ShelveLoc * US + poly(Age, 2) + I(2 * Income) + Income, binomial, stores),
    logistic_offset = glm(I(Sales > 8) ~ ShelveLoc + offset(-Price / 100), binomial, stores, model = FALSE),
    logistic_rest = glm(ShelveLoc ~ Sales, binomial, stores),
    logistic_counts = glm(cbind(Advertising, Education) ~ Sales, binomial, stores)
  )
}, globalenv())
for (name in names(fits)) saveRDS(fits[[name]], file.path("rds", paste0(name, ".rds")))

levels <- list(c("No", "Yes"), c("FALSE", "TRUE"), c("Bad", "not Bad"), character())
Map(function(fit, levels) {
  predicted <- predict(fit, tail(ISLR2::Carseats, 12), type = "response", se.fit = TRUE)
  list(response = unname(cbind(predicted$fit, predicted$se.fit)), levels = I(levels), summary = printed(print(summary(fit))))
}, fits, levels)
