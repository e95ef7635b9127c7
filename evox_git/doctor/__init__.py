"""The checks of `evox doctor`, with one module for each part of an installation."""
