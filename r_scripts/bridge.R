# The R side of the bridge. Every call from Python goes through `run`.

scripts <- new.env()
kept <- new.env()

# Functions of stats must win over whatever the user has put in the global environment.
load_script <- function(name, path, package) {
  loadNamespace(package)
  script <- new.env(parent = asNamespace("stats"))
  sys.source(path, script, keep.source = FALSE)
  scripts[[name]] <- script
  NULL
}

package_version_or_problem <- function(package) {
  tryCatch({
    suppressWarnings(suppressMessages(loadNamespace(package)))
    c(as.character(utils::packageVersion(package)), "")
  }, error = function(problem) c("", conditionMessage(problem)))
}

r_version <- function() R.version.string

# What a script gets for a model frame. A fit keeps its formula's environment, so that holds
# nothing but `weights_`, which is where R's model functions look for their weights.
model_input <- function(formula, columns, rows, weights) {
  home <- list2env(list(weights_ = weights), parent = asNamespace("stats"))
  list(
    formula = stats::as.formula(formula, env = home),
    data = structure(columns, class = "data.frame", row.names = .set_row_names(rows)),
    weights = weights
  )
}

# A user's own settings would change the model matrix or turn warnings into errors.
settings <- list(
  contrasts = c(unordered = "contr.treatment", ordered = "contr.poly"),
  na.action = "na.omit", warn = 0, OutDec = ".", scipen = 0, digits = 7, width = 80
)

perform <- function(script, name, arguments, key, describe) {
  home <- if (nzchar(script)) scripts[[script]] else environment(perform)
  # Arguments go by name, since a call that held the data would be stored in the fit.
  slots <- sprintf("argument%d", seq_along(arguments))
  call <- as.call(c(as.name(name), stats::setNames(lapply(slots, as.name), names(arguments))))
  value <- eval(call, stats::setNames(arguments, slots), home)
  if (!nzchar(key)) return(value)
  kept[[key]] <- value
  if (nzchar(describe)) home[[describe]](value)
}

run <- function(script, name, arguments, seed, key, describe, released) {
  rm(list = intersect(released, names(kept)), envir = kept)
  if (!exists(".Random.seed", globalenv(), inherits = FALSE)) set.seed(NULL)
  before <- list(seed = globalenv()$.Random.seed, settings = options(settings))
  on.exit({
    assign(".Random.seed", before$seed, globalenv())
    options(before$settings)
  })
  if (length(seed)) assign(".Random.seed", seed, globalenv())

  warnings <- error <- character()
  value <- tryCatch(
    withCallingHandlers(
      perform(script, name, arguments, key, describe),
      warning = function(condition) {
        warnings <<- union(warnings, conditionMessage(condition))
        invokeRestart("muffleWarning")
      },
      message = function(condition) invokeRestart("muffleMessage")
    ),
    error = function(condition) error <<- conditionMessage(condition),
    interrupt = function(condition) error <<- NA_character_
  )
  list(value, globalenv()$.Random.seed, warnings, error)
}
