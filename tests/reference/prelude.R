# Runs one script in plain R, and writes the list that it ends with as JSON:
#   Rscript prelude.R script.R output.json

packaged <- function(name, package) {
  home <- new.env()
  data(list = name, package = package, envir = home)
  home[[name]]
}

printed <- function(expression) I(capture.output(expression))

local({
  paths <- commandArgs(trailingOnly = TRUE)
  value <- source(paths[1], local = new.env(parent = globalenv()))$value
  jsonlite::write_json(
    value, paths[2],
    auto_unbox = TRUE, digits = I(17), na = "string", null = "null", dataframe = "columns", force = TRUE
  )
})
