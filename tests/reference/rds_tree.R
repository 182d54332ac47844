library(tree)

carseats <- ISLR2::Carseats
shelves <- tree(ShelveLoc ~ log(Price) + Sales + US + factor(Education) + I(Age > 50), carseats)
sales <- prune.tree(tree(Sales ~ . - Income, carseats), best = 6)
bare <- tree(Urban ~ Price, carseats, mindev = 0.5, y = FALSE)
wide <- tree(y ~ f, data.frame(f = factor(rep(1:30, 6)), y = rep(1:30, 6) %% 2))

for (name in c("shelves", "sales", "bare", "wide")) {
  fit <- get(name)
  environment(fit$terms) <- globalenv()
  saveRDS(fit, sprintf("rds/tree_%s.rds", name))
}

list(
  shelves = list(vector = predict(shelves, carseats[1:40, ]), printed = printed(print(shelves))),
  sales = list(vector = predict(sales, carseats[1:40, ]), printed = printed(print(sales))),
  bare = list(vector = predict(bare, carseats[1:40, ]), printed = printed(print(bare))),
  sequence = unclass(prune.misclass(shelves)),
  summary = printed(print(summary(sales)))
)
