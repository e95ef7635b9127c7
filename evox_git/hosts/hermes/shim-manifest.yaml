# Written by `evox install`.
name: evox
version: 1.0.0
description: Recalls the team's fixes.
hooks:
  - pre_llm_call
  - pre_tool_call
  - transform_tool_result
  - pre_verify
  - on_session_end
