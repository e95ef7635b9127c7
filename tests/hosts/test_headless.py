"""The parsers of each host's output in headless mode."""

import json

from hypothesis import given
from hypothesis import strategies as st

from evox_git.hosts import registry
from evox_git.hosts.headless import parse_event_stream

PARSERS = [
    host.load_module("headless").parse_events
    for host in registry.list_hosts()
    if host.headless_program
]
KEYS = "type message role content item status usage result is_error error text".split()
STRINGS = (
    "message_end assistant user result item.completed turn.completed turn.failed toolResult".split()
)
EVENTS = st.recursive(
    st.sampled_from([*STRINGS, None, 1, True]),
    lambda children: st.lists(children) | st.dictionaries(st.sampled_from(KEYS), children),
    max_leaves=8,
)


@given(st.lists(EVENTS.map(json.dumps) | st.text(), max_size=3))
def test_parse_event_stream_gives_no_usable_answer_when_format_is_unknown(lines):
    assert len(PARSERS) == 3
    for parse_events in PARSERS:
        output = parse_event_stream(parse_events, "\n".join(lines))
        assert output.failure or not output.answer
