"""Move genes and ledger entries between pools and tools: share, pull, import and export."""
