# The same measurement as in measure.py, inside R.

megabytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

once <- function(call) {
  started <- Sys.time()
  call()
  as.numeric(Sys.time() - started, units = "secs")
}

measure <- function(call) {
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- megabytes("VmRSS")
  times <- once(call)
  peak <- megabytes("VmHWM") - before
  while (times[1] < long && sum(times[-1]) < budget) {
    times <- c(times, once(call))
  }
  c(min(times), peak)
}
