"""Speed and accuracy, measured beside the peers. Run `make bench`."""
