"""Training, cross-validation, augmentation and the distance study."""
