"""Controlled experiments that compare a gene with no added text and with neutral text."""
