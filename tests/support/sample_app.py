"""A sample application that fails until its settings file is created."""

import re

ERROR = "FileNotFoundError: [Errno 2] No such file or directory: 'settings.ini'"
FAILING_COMMAND = "python3 app.py"
WORKING_COMMAND = "cp settings.example settings.ini && python3 app.py"
FIX = "Run cp settings.example settings.ini before the first start."
DEPOSIT_ARGS = ("deposit", "--error", ERROR, "--avoid", "Do not create it empty.", "--fix", FIX)
APP_OUTPUT = "settings loaded"


def write_app(directory):
    """Write the application and its example settings to `directory`."""
    directory.mkdir(exist_ok=True)
    (directory / "app.py").write_text('print(open("settings.ini").read())\n', encoding="utf-8")
    (directory / "settings.example").write_text(f"{APP_OUTPUT}\n", encoding="utf-8")


def find_offered_command(text, subcommand):
    """Return the last `evox SUBCOMMAND` command that a note in `text` offers, or None."""
    commands = re.findall(rf"(?ms)^(\S*evox {subcommand} .*?)\n</evox-note>", text)
    return commands[-1] if commands else None
