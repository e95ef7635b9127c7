"""The rules of the redaction gate, with one module for each kind of leak."""
