"""Record models, their canonical encoding and YAML form, and signing keys."""
