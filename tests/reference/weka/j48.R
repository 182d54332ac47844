# Weka's J48 with its defaults. This needs Java, RWeka and mlbench, so it is run by hand:
#   Rscript ../prelude.R j48.R j48.json

source("sets.R", local = TRUE)

home <- "../../../pyrclass/datasets/data"
schema <- jsonlite::read_json(file.path(home, "schema.json"), simplifyVector = TRUE)

bundled <- function(name, ...) {
  data <- read.csv(file.path(home, paste0(name, ".csv")), row.names = 1, check.names = FALSE,
                   stringsAsFactors = TRUE, na.strings = c("", "NA"))
  for (column in names(data)[vapply(data, is.factor, TRUE)]) {
    levels <- schema[[name]][[column]]
    if (length(levels)) data[[column]] <- factor(data[[column]], levels)
  }
  with_response(data, ...)
}

sets <- c(
  list(
    play_tennis = bundled("play_tennis", "play"),
    iris = bundled("iris", "Species"),
    painters = bundled("painters", "School"),
    kyphosis = bundled("kyphosis", "Kyphosis"),
    olive = bundled("olive", "area", "region"),
    carseats = bundled("carseats", "ShelveLoc"),
    titanic = bundled("titanic", "survived"),
    tips = bundled("tips", "day"),
    spam = bundled("spam", "type"),
    iris_gaps = with_gaps(bundled("iris", "Species")),
    carseats_gaps = with_gaps(bundled("carseats", "ShelveLoc"))
  ),
  mlbench_sets()
)

lapply(sets, function(data) {
  fit <- RWeka::J48(y ~ ., data, na.action = na.pass)
  lines <- capture.output(print(fit))
  rows <- round(seq(1, nrow(data), length.out = 10))
  list(
    tree = I(lines[4:(grep("^Number of Leaves", lines) - 2)]),
    rows = rows,
    prob = signif(unname(predict(fit, with_gaps(data)[rows, ], type = "probability")), 10)
  )
})
