"""A neural network with one hidden layer, as `nnet::nnet` fits it."""
