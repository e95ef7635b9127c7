"""Descriptions of the supported agent hosts, one subpackage for each host.

To add a host, create its subpackage and add its name to `registry.HOOK_HOSTS`. A subpackage has:

- `__init__`: `SPEC`, a `HostSpec` with the host's name and directories.
- `adapter`: `EVENTS`, `parse_event` and `format_response`, which translate hook payloads.
- `install`: `NEXT_STEP` and `list_files`, which describe what `evox install` writes.
- `transcript`: `TranscriptReader`, if the spec sets `transcript_directory`.
- `headless`: how trials run the host, if the spec sets `headless_program`.

These modules are imported on demand, so a hook loads only the adapter of the calling host.
"""
