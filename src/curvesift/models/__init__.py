"""The trained model, its predictors and its file."""
