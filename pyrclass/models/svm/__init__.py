"""Support vector machines, as in e1071::svm."""
