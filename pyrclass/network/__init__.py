"""What nnet and multinom share: the network, its optimiser and its predictions."""
