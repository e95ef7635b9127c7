"""The tags around the text that evox adds to an agent's context."""

RECALL_START_TAG, RECALL_END_TAG = "<evox-recall>", "</evox-recall>"
NOTE_START_TAG, NOTE_END_TAG = "<evox-note>", "</evox-note>"


def strip_injected_text(text: str) -> str:
    """Remove the recalled genes and notes that evox injected from `text`."""
    for start_tag, end_tag in ((RECALL_START_TAG, RECALL_END_TAG), (NOTE_START_TAG, NOTE_END_TAG)):
        prefix, *sections = text.split(start_tag)
        text = prefix + "".join(section.partition(end_tag)[2] for section in sections)
    return text
