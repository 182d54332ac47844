"""The theory of the lectures as tools: impurity, rankings of splits, instability and Bayes."""
