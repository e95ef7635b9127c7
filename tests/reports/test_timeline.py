from evox_git.journal.event_log import record_event


def list_event_labels(user, *options):
    """Return the text of each prompt and the kind of each other event in `evox timeline`."""
    events = user.run_json("timeline", *options)["events"]
    return [event["text"] if event["kind"] == "prompt" else event["kind"] for event in events]


def test_timeline_filters_events_and_lists_oldest_first(user):
    gene_id = user.deposit("yaml", approve=False)["id"]
    record_event("prompt", text="one", host="pi", conversation="abc")
    record_event("injection", genes=[gene_id], host="codex")
    record_event("prompt", text="two", host="pi", conversation="xyz")

    assert list_event_labels(user) == ["deposit", "one", "injection", "two"]
    assert list_event_labels(user, "--last", 2) == ["injection", "two"]
    assert list_event_labels(user, "--gene", gene_id[:6].upper()) == ["deposit", "injection"]
    assert list_event_labels(user, "--kind", "Prompt", "--days", 1) == ["one", "two"]
    assert list_event_labels(user, "--host", "pi") == ["one", "two"]
    assert list_event_labels(user, "--conversation", "ab") == ["one"]


def test_timeline_fails_when_last_is_zero(user):
    assert user.run("timeline", "--last", 0).exit_code == 1


def test_timeline_escapes_control_characters_and_markdown(user):
    record_event("prompt", text="a | b\n<img src=x> [c](d) \x1b[2J")
    assert "\x1b" not in user.run("timeline").stdout
    row = user.run("timeline", "--markdown").stdout.splitlines()[2]
    assert r"a \| b \<img src=x\> \[c\](d)" in row
