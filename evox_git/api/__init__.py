"""The public functions, one module per topic. Each opens the pools and returns a JSON result."""
