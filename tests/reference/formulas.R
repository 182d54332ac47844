data <- data.frame(
  y = c(1.5, 2, 0.5, 4, 3, 2.5, 6, 1, 5, 3.5, 0.1, 7),
  x = c(0.3, 1.2, 2.5, 0.7, 3.1, 4.4, 1.9, 5.5, 2.2, 0.9, 6.25, 3.75),
  z = c(1, -2, 3, 0, 5, -1, 2, 2, 4, -3, 7, 1),
  f = factor(rep(c("b", "a", "c"), 4), levels = c("b", "a", "c")),
  g = rep(c("v", "U", "u", "V"), 3),
  o = factor(rep(c("low", "mid", "high", "top"), each = 3), c("low", "mid", "high", "top"), ordered = TRUE),
  l = rep(c(TRUE, FALSE, FALSE, TRUE, FALSE, TRUE), 2),
  `odd name` = c(2, NA, 4, 1, 0, 3, 3, 8, NA, 5, 1, 2),
  check.names = FALSE
)

formulas <- c(
  "y ~ .", "y ~ . - g - `odd name`", "y ~ x * f", "y ~ f:x", "y ~ f:g", "y ~ f * o - 1", "y ~ 0 + l + f",
  "y ~ x:f + g - 1", "y ~ (x + z + f)^2", "y ~ (x + f + l)^3 - x:f", "y ~ f / x", "y ~ x %in% f + g",
  "y ~ z:x + x + z", "y ~ o + x:o", "log(y) ~ log(x) + sqrt(x) + I(x^2) + I(-z^2) + exp(z / 3)",
  "y ~ poly(x, 3) + poly(z, 2, raw = TRUE)", "y ~ scale(x) + f:poly(z, 2)", "y ~ factor(z > 1) + I(x > 2 & l)",
  "y ~ relevel(f, ref = \"c\") + as.numeric(f)", "y ~ ifelse(x > 2, \"big\", \"small\") + pmin(x, z)",
  "y ~ I(z %% 3) + I(z %/% 2) + round(x, 1) + abs(z)", "y ~ I(f == \"a\") + I(o >= \"mid\") + I(!l | z < 0)",
  "y ~ I(g %in% c(\"u\", \"V\")) + is.na(`odd name`)", "y ~ log(x, 2) + log10(x) + log(x + 1, base = 3)",
  "y ~ factor(l, levels = c(TRUE, FALSE), labels = c(\"on\", \"off\")) + ordered(z > 0)",
  "I(y > mean(y)) ~ x + `odd name`:f", "y ~ . + x:z - z", "y ~ -1 + x + 1",
  "y ~ cbind(x, z^2) + cbind(-z, x^2) + I(2L * x)", "y ~ I(z %in% -1:2) + I(g == '\\'' | l)"
)

outcomes <- lapply(formulas, function(text) {
  frame <- model.frame(as.formula(text), data)
  matrix <- model.matrix(attr(frame, "terms"), frame)
  matrix <- matrix[, colnames(matrix) != "(Intercept)", drop = FALSE]
  list(
    terms = I(attr(attr(frame, "terms"), "term.labels")), names = I(colnames(matrix)),
    matrix = unname(matrix), response = as.numeric(model.response(frame))
  )
})

labels <- c("b", "A", "a", "B", "a b", "a_b", "ab", "a-b", "10", "9", "Z", "é", "e", "f", "Ü", "_x", "(x)", "")
numbers <- c(1, 0.1 + 0.2, 1e5, 100001, 1e-4, 1e15, 123456.7, 1 / 3, -2.5, 1e-300, 0)
vectors <- list(c(1.5, 1000, NA), c(1e-10, 1), c(123456789, 0.5), c(-0.00001234, 0.5), 1e5, c(0.1, 1 / 3), c(Inf, -1000))
list(
  data = data, formulas = setNames(outcomes, formulas), labels = labels, sorted = sort(labels),
  numbers = numbers, number_labels = as.character(numbers),
  vectors = lapply(vectors, I), formatted = lapply(vectors, function(x) I(format(x)))
)
