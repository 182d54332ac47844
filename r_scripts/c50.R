# C50::C5.0. `input` is list(formula, data, weights), with the response, if any, named v0_.

# C5.0 reads its data as text, in which a level such as "?" or "a, b" would mean something else.
# So level 2 of v3_ becomes v3l2. C50 would spend time on escaping an underscore in every row.
neutral_column <- function(values, name) {
  if (is.logical(values)) values <- factor(values, c(FALSE, TRUE))
  if (!is.factor(values)) return(values)
  # C5.0 would take a single level for the name of a type.
  if (nlevels(values) < 2) return(as.numeric(values))
  levels(values) <- paste0(chartr("_", "l", name), seq_len(nlevels(values)))
  values
}

neutral_data <- function(data) list2DF(Map(neutral_column, data, names(data)), nrow(data))

fit_c50 <- function(input, trials, rules, costs, ...) {
  data <- neutral_data(input$data)
  if (!is.null(costs)) dimnames(costs) <- rep(list(levels(data$v0_)), 2)
  C50::C5.0(
    data[-1], data$v0_,
    trials = trials, rules = rules, weights = input$weights, costs = costs,
    control = C50::C5.0Control(...)
  )
}

describe_c50 <- function(fit) {
  list(
    model = paste0(fit$tree, fit$rules),
    output = fit$output,
    size = as.numeric(fit$size),
    boosting = as.list(fit$boostResults),
    seed = fit$control$seed
  )
}

predict_c50 <- function(fit, input, type, trials) {
  unname(predict(fit, neutral_data(input$data), trials = trials, type = type))
}
