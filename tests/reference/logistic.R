outcome <- function(fit, newdata) {
  link <- suppressWarnings(predict(fit, newdata, se.fit = TRUE))
  response <- suppressWarnings(predict(fit, newdata, type = "response", se.fit = TRUE))
  kinds <- c("deviance", "pearson", "working", "response")
  list(
    printed = printed(print(fit)),
    summary = printed(print(summary(fit))),
    terms = I(names(coef(fit))),
    table = unname(coef(summary(fit))),
    limits = unname(confint.default(fit, level = 0.9)),
    figures = c(fit$deviance, fit$null.deviance, fit$aic, logLik(fit), BIC(fit)),
    iter = fit$iter,
    link = unname(cbind(link$fit, link$se.fit)),
    response = unname(cbind(response$fit, response$se.fit)),
    residuals = sapply(kinds, function(kind) unname(head(residuals(fit, kind), 8)), simplify = FALSE)
  )
}

options(useFancyQuotes = FALSE)
kyphosis <- rpart::kyphosis
carseats <- ISLR2::Carseats
gaps <- transform(kyphosis, Age = replace(Age, c(2, 5), NA), Twice = 2 * Number)
grouped <- transform(kyphosis, Share = pmin(Number, Start) / (Number + Start), Trials = Number + Start)
flowers <- iris[1:100, ]

list(
  plain = outcome(glm(Kyphosis ~ ., binomial, kyphosis), kyphosis[1:8, ]),
  mixed = outcome(
    glm(US ~ log(Price) + Advertising * Urban + poly(Age, 2) + ShelveLoc, binomial, carseats),
    carseats[1:8, ]
  ),
  aliased = outcome(glm(Kyphosis ~ Number + Twice + Age, binomial, gaps), gaps[1:8, ]),
  weighted = outcome(
    glm(Kyphosis ~ Age + offset(-Start / 10), binomial, kyphosis, weights = Number), kyphosis[1:8, ]
  ),
  no_intercept = outcome(glm(I(Sales > 8) ~ 0 + ShelveLoc + Price, binomial, carseats), carseats[1:8, ]),
  intercept_only = outcome(glm(Kyphosis ~ 1, binomial, kyphosis), kyphosis[1:8, ]),
  proportions = outcome(glm(Share ~ Age, binomial, grouped, weights = Trials), grouped[1:8, ]),
  counts = outcome(glm(cbind(Number, Start) ~ Age, binomial, kyphosis, weights = Age %% 3), kyphosis[1:8, ]),
  some_unweighted = outcome(glm(Kyphosis ~ Start, binomial, kyphosis, weights = Age %% 2), kyphosis[1:8, ]),
  limit_names = lapply(c(0.5, 0.683, 0.95, 0.999), function(level) {
    colnames(confint.default(glm(Kyphosis ~ 1, binomial, kyphosis), level = level))
  }),
  separated = outcome(suppressWarnings(glm(Species ~ Petal.Length, binomial, flowers)), flowers[1:8, ])
)
