"""What the distance classifiers share."""
