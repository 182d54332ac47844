# Data frames in each of saveRDS's forms, and objects that read_rds must refuse.
save_as <- function(value, name, ...) saveRDS(value, sprintf("rds/values_%s.rds", name), ...)

frame <- data.frame(
  id = 1:3, x = c(0.1, NA, -Inf), n = c(1L, NA, 3L), flag = c(TRUE, FALSE, TRUE), maybe = c(TRUE, NA, FALSE),
  text = c("na\u00efve", NA, iconv("K\u00f6ln", "UTF-8", "latin1")), digits = as.character(c(1.5, 1e5, NA)),
  sorted = sort(c(3, 1, 2)), f = addNA(factor(c("b", NA, "a"), c("b", "unused", "a"))),
  o = ordered(c("low", "high", "low"), c("low", "high")), day = as.Date(c("2024-02-29", NA, "1900-01-01")),
  time = as.POSIXct(c("2024-07-01 12:00:00", NA, "2024-01-01 00:00:00"), tz = "Europe/Berlin"),
  lag = as.difftime(c(1, 1.5, NA), units = "hours"), row.names = c("r1", "r2", "r3")
)
frame$scaled <- scale(1:3)
save_as(frame, "gzip")
save_as(frame, "bzip2", compress = "bzip2")
save_as(frame, "xz", compress = "xz")
save_as(frame, "plain", compress = FALSE, version = 2)
save_as(iris[c(5, 3), ], "rows")
save_as(structure(head(iris, 2), class = c("tbl_df", "tbl", "data.frame")), "tibble")

small <- data.frame(y = rep(c("a", "b"), 6), x = c(1:11, 20), z = (1:12)^2 %% 7, g = gl(3, 4), day = as.Date("2024-01-01") + (1:12)^2)
fitted <- function(formula, ...) {
  environment(formula) <- globalenv()
  MASS::lda(formula, small, ...)
}
# A formula made in a function takes that function's variables along, compiled code included.
inside <- local(function(d) {
  helper <- compiler::cmpfun(function(a, ...) if (a > 1) sum(a, ...) else quote(b[, 1]))
  others <- list(new.env(), sum, as.raw(1:3), 1i, asNamespace("stats"), expression(x), getClass("numeric"))
  MASS::lda(y ~ x, d)
}, globalenv())
save_as(inside(small), "inside")
save_as(do.call(MASS::lda, list(as.formula("y ~ x", globalenv()), small)), "do_call")
save_as(fitted(bquote(y ~ I(.(quote(x + 1)) * z)) |> as.formula()), "built")

ranked <- transform(small, o = ordered(g))
save_as(glm(as.formula("I(z > 1) ~ . - y - g - day - o", globalenv()), binomial, ranked), "removed")

save_as(list(1, "a"), "list")
save_as(structure(list(), class = c("gam", "glm", "lm")), "gam")
save_as(MASS::lda(small[2:3], small$y), "matrix")
save_as(fitted(y ~ tanh(x / 9)), "function")
save_as(fitted(y ~ poly(x, z, degree = 1)), "poly")
save_as(fitted(y ~ day), "date")
save_as(data.frame(a = 1:2, b = I(list(1, 2))), "list_column")
save_as(1:3, "ascii", ascii = TRUE)
save(small, file = "rds/values_workspace.rds")
contrasts(small$g) <- "contr.sum"
save_as(fitted(y ~ x + g), "contrasts")
save_as(glm(as.formula("I(x > 5) ~ g", globalenv()), binomial, small), "glm_contrasts")

list(
  rows = small[c("x", "z")],
  plain = predict(fitted(y ~ x), small)$posterior,
  built = predict(fitted(y ~ I((x + 1) * z)), small)$posterior
)
