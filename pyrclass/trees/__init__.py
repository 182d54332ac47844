"""What the tree models share: node storage, sorted row lists, rules and plots."""
