drawn <- function(kind) {
  suppressWarnings(set.seed(42, sample.kind = kind))
  list(
    pool = sample(150, 100),
    replace = sample(70000, 50, replace = TRUE),
    power_of_two = sample(65536, 20, replace = TRUE),
    large = sample(2e7, 20),
    weighted = sample(12, 8, prob = c(1, 1, 2, 2, 3, 0, 3, 5, 1, 2, 2, 8)),
    weighted_replace = sample(12, 40, replace = TRUE, prob = c(1, 1, 2, 2, 3, 0, 3, 5, 1, 2, 2, 8)),
    alias = suppressWarnings(sample(300, 40, replace = TRUE, prob = 1 + (1:300) %% 7)),
    uniform = runif(700, -1, 3),
    normal = rnorm(50, 2, 3),
    ties = max.col(outer(1:40, 1:5, function(i, j) (i * j) %% 3)),
    state = .Random.seed
  )
}
list(rejection = drawn("Rejection"), rounding = drawn("Rounding"))
