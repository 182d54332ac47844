# Writes data/ from the R packages that ship the data. Run it from this folder: Rscript export.R

packaged <- function(name, package) {
  home <- new.env()
  data(list = name, package = package, envir = home)
  home[[name]]
}

sets <- list(
  painters = packaged("painters", "MASS"),
  olive = packaged("olive", "dslabs"),
  tips = packaged("tips", "reshape2"),
  iris = packaged("iris", "datasets"),
  kyphosis = packaged("kyphosis", "rpart"),
  carseats = packaged("Carseats", "ISLR2"),
  boston = packaged("Boston", "ISLR2"),
  titanic = packaged("ptitanic", "rpart.plot"),
  spam = packaged("spam", "kernlab")
)

# The shortest text that reads back as the same double.
exact <- function(x) {
  text <- as.character(x)
  ifelse(is.na(x) | as.numeric(text) == x, text, sprintf("%.17g", x))
}

schema <- lapply(names(sets), function(name) {
  frame <- sets[[name]]
  frame[] <- lapply(frame, function(x) if (is.factor(x)) x else as.vector(unclass(x)))
  types <- lapply(frame, function(x) if (is.factor(x)) I(levels(x)) else typeof(x))
  frame[] <- lapply(frame, function(x) if (is.double(x)) exact(x) else x)
  write.csv(frame, file.path("data", paste0(name, ".csv")), quote = FALSE, na = "")
  types
})
jsonlite::write_json(setNames(schema, names(sets)), "data/schema.json", auto_unbox = TRUE)
