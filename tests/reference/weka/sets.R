# The data sets on which the preset "c45" is compared with J48, each with its response as `y`.

with_response <- function(data, response, without = character()) {
  kept <- data[setdiff(names(data), c(response, without))]
  # RWeka would number a logical column's values anew in each frame that it predicts.
  kept[] <- lapply(kept, function(x) if (is.logical(x)) factor(x) else x)
  cbind(kept, y = as.factor(data[[response]]))
}

# Every seventh cell, counted down the columns.
with_gaps <- function(data) {
  for (j in seq_len(ncol(data) - 1)) {
    data[[j]][(seq_len(nrow(data)) + j * j) %% 7 == 0] <- NA
  }
  data
}

mlbench_sets <- function() {
  take <- function(name, ...) with_response(packaged(name, "mlbench"), ...)
  list(
    HouseVotes84 = take("HouseVotes84", "Class"),
    Soybean = take("Soybean", "Class"),
    BreastCancer = take("BreastCancer", "Class", "Id"),
    Glass = take("Glass", "Type"),
    Ionosphere = take("Ionosphere", "Class", "V2"),
    Sonar = take("Sonar", "Class"),
    Vehicle = take("Vehicle", "Class"),
    Zoo = take("Zoo", "type"),
    Glass_gaps = with_gaps(take("Glass", "Type"))
  )
}
