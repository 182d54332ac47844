# What read.csv makes of each column. A column's cells are joined by "|" in its name.
columns <- c(
  "1|2|-3", "+1| 2|3", "007|010|0", "1|NA|3", "1||3", "1.|.5|2", "1e3|2E-2|1e+2", "0x1A|2|3",
  "Inf|-inf|infinity", "NaN|nan|1", "2147483647|1|2", "2147483648|1|2", "-2147483648|1|2",
  "1E400|1e-400|1", "123456789012345678901234567890|1|2", "0.1234567890123456789012|1|2",
  "T|F|TRUE", "TRUE|NA|FALSE", "T||F", "true|false|true", "True|False|True", "t|f|t", "NA|NA|NA",
  "||", "T|1|x", "a|NA|", "None|N/A|null", "NaN|a|b", "b|A|a", "no|Yes|_z", "10|9|x", "1L|2L|3L",
  "1e|e1|1d3", "1_000|2_000|x", "2024-01-15|2023-12-01|NA", "15.01.2024|20.02.2024|01.12.2023",
  "\"1\"|\"2\"|3", "\"NA\"|\"a \"|b", "\"a,b\"|\"say \"\"hi\"\"\"|\"two\nlines\"", "#1|it's|\\n"
)

described <- function(cells) {
  cells <- strsplit(paste0(cells, "|"), "|", fixed = TRUE)[[1]]
  text <- paste(c("id,x", paste0(seq_along(cells), ",", cells)), collapse = "\n")
  x <- read.csv(text = text, stringsAsFactors = TRUE)$x
  values <- if (is.factor(x)) as.integer(x) else as.numeric(x)
  # A level is marked, so that a reader does not take "NaN" for the number.
  list(text = text, class = class(x), values = values, levels = I(sprintf(":%s", levels(x))))
}

# Numbers that R and a correctly rounding parser read differently are about one in 5,000.
set.seed(1)
scaled <- rnorm(4e5) * 10^sample(-40:40, 4e5, TRUE)
numbers <- sprintf(paste0("%.", sample(5:16, 4e5, TRUE), "g"), scaled)
correct <- jsonlite::fromJSON(sprintf("[%s]", paste(numbers, collapse = ",")))
numbers <- numbers[as.numeric(numbers) != correct]

list(
  columns = lapply(setNames(nm = columns), described),
  rounding = list(text = numbers, values = read.csv(text = numbers, header = FALSE)[[1]])
)
