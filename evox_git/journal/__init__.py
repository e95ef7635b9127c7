"""The private, local record of what agents did: an event log and small state files."""
