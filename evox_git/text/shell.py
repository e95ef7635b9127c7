"""An approximate shell parser. It identifies what a command runs, and is not a security check.

This module is on the hook path.
"""

MAX_COMMAND_LENGTH = 4000
_MAX_NESTING_DEPTH = 8
_SEPARATORS = ";&|\n()`"
# Programs and keywords that precede the actual program.
_WRAPPERS = frozenset(
    {"sudo", "env", "time", "timeout", "nice", "nohup", "exec", "command", "xargs", "npx", "uvx"}
    | {"if", "then", "else", "elif", "do", "while", "until", "!", "{"}
)
_PROJECT_RUNNERS = ("uv", "poetry", "pdm", "pipenv", "pipx", "hatch", "pixi")
# The options of wrappers that take a value.
_WRAPPER_VALUE_OPTIONS = {
    "sudo": ("-u", "-g", "--user", "--group"),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "timeout": ("-s", "-k", "--signal"),
    "xargs": ("-I", "-d", "-a"),
    "npx": ("-p", "--package"),
    **dict.fromkeys(
        ("uvx", *_PROJECT_RUNNERS),
        ("--from", "--with", "--python", "-p", "--project", "--directory", "--extra", "--group"),
    ),
}
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"})
# A backslash escapes only these characters, so that a Windows path stays intact.
_ESCAPABLE_CHARACTERS = {"": " '\";&|()`$>#", '"': '"`$\\', "'": ""}
_READ_ONLY_PROGRAMS = frozenset(
    """
    [ [[ awk basename cat cd cmp cut date df diff dirname done du echo esac exit false fd fi file
    find for grep head journalctl jq less ls nl printenv printf ps pwd realpath rg sed set sleep
    sort stat tail test tr tree true type uname uniq wc which whoami }
    """.split()
)
_READ_ONLY_SUBCOMMANDS = frozenset("blame describe diff grep inspect log logs show status".split())
_READ_ONLY_OPTIONS = frozenset({"--version", "--help", "--dry-run"})
# Programs and subcommands whose nonzero exit code means "no match" or "different".
_PREDICATE_PROGRAMS = ("[", "[[", "cmp", "diff", "grep", "rg", "test", "which")
_PREDICATE_SUBCOMMANDS = ("diff", "grep")


class SimpleCommand:
    """One program invocation in a command line.

    Attributes:
        words: All words, including wrappers such as `sudo` and variable assignments.
        program: The program's lowercase name, without directory, version number or `.exe`.
        arguments: The words after the program.
        operands: The arguments that are not options.
        output_paths: The files that the command's output is redirected to.
        edits_in_place: Whether the program modifies its file operands, as `sed -i` does.
        writes_file: Whether the command redirects its output to a file or edits one in place.
    """

    __slots__ = (
        "arguments",
        "edits_in_place",
        "operands",
        "output_paths",
        "program",
        "words",
        "writes_file",
    )

    def __init__(self, words: list[str], output_paths: list[str]) -> None:
        self.output_paths = output_paths
        self.words = words
        program, *self.arguments = _strip_wrappers(words) or words
        self.program = normalize_program(program)
        self.operands = [word for word in self.arguments if not word.startswith("-")]
        self.edits_in_place = self.program in ("sed", "perl") and any(
            word.startswith(("-i", "-pi", "--in-place")) for word in self.arguments
        )
        self.writes_file = bool(output_paths) or self.edits_in_place

    @property
    def subcommand(self) -> str:
        """The first operand, or ""."""
        return self.operands[0] if self.operands else ""

    @property
    def is_read_only(self) -> bool:
        """Whether the command is known to have no side effect."""
        if self.writes_file or "-delete" in self.arguments:
            return False
        return (
            self.program in _READ_ONLY_PROGRAMS
            or self.subcommand in _READ_ONLY_SUBCOMMANDS
            or not _READ_ONLY_OPTIONS.isdisjoint(self.arguments)
        )


def parse_command_line(
    command_line: str, max_length: int = MAX_COMMAND_LENGTH, depth: int = 0
) -> list[SimpleCommand]:
    """Return the simple commands in the first `max_length` characters of `command_line`.

    They include those in a command substitution and in the script of `sh -c` or `eval`. `depth` is
    the number of scripts that enclose `command_line`.
    """
    commands = []
    for words, output_paths in _tokenize_commands(command_line[:max_length]):
        script = _extract_script(_strip_wrappers(words))
        if script and depth < _MAX_NESTING_DEPTH:
            commands += parse_command_line(script, max_length, depth + 1)
        elif words:
            commands.append(SimpleCommand(words, output_paths))
    return commands


def is_shell(program: str) -> bool:
    return program in _SHELLS


def are_read_only(commands: list[SimpleCommand]) -> bool:
    """Return whether all `commands` are read-only. An empty list is read-only."""
    return all(command.is_read_only for command in commands)


def is_negative_result(commands: list[SimpleCommand], output: str) -> bool:
    """Return whether failed `commands` only report "no match", as `cat a; grep x b` can.

    An error message from one of the programs in `output` makes it a real failure.
    """
    if not commands or not are_read_only(commands):
        return False
    last = commands[-1]
    if last.program not in _PREDICATE_PROGRAMS and last.subcommand not in _PREDICATE_SUBCOMMANDS:
        return False
    error_prefixes = ["fatal: "] + [f"{command.program}: " for command in commands]
    return not any(prefix in output for prefix in error_prefixes)


def normalize_program(word: str) -> str:
    """Return the program `word` in lower case, without directory, version number or `.exe`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    return name.rstrip("0123456789.") or name


def _extract_script(words: list[str]) -> str:
    """Return the script that `words` pass to a shell or to `eval`, or ""."""
    program = normalize_program(words[0]) if words else ""
    if program == "eval":
        return " ".join(words[1:])
    if not is_shell(program):
        return ""
    for index, word in enumerate(words[1:-1], 1):
        if program in ("pwsh", "powershell", "cmd"):
            if word.lower() in ("-c", "-command", "/c"):
                return " ".join(words[index + 1 :])
        elif word.startswith("-") and word[1:].isalpha() and "c" in word:
            return words[index + 1]
    return ""


def _strip_wrappers(words: list[str]) -> list[str]:
    """Return `words` from the actual program on, without `X=1`, `sudo`, `uv run` or `python -m`."""
    value_options: tuple[str, ...] = ()
    for index, word in enumerate(words):
        if index > 0 and words[index - 1] in value_options:
            continue
        if not _is_wrapper_word(words, index):
            return words[index:]
        value_options = _WRAPPER_VALUE_OPTIONS.get(normalize_program(word), value_options)
    return []


def _is_wrapper_word(words: list[str], index: int) -> bool:
    word = words[index]
    previous_word = words[index - 1] if index > 0 else ""
    next_word = words[index + 1] if index + 1 < len(words) else ""
    is_duration = index > 0 and word.rstrip("smh").isdecimal()
    is_wrapper = word.removeprefix("/usr").removeprefix("/bin/") in _WRAPPERS
    if is_wrapper or "=" in word or word.startswith("-") or is_duration:
        return True
    return (
        (next_word == "-m" and normalize_program(word) == "python")
        or (word in _PROJECT_RUNNERS and next_word in ("run", "pip"))
        or (word == "run" and previous_word in _PROJECT_RUNNERS)
    )


def _tokenize_commands(command_line: str) -> list[tuple[list[str], list[str]]]:
    """Return each simple command's words, and the files that it redirects its output to.

    `shlex` is unsuitable: it rejects an unclosed quote, discards newlines, and parses the body of
    a here-document as commands.
    """
    commands = []
    words: list[str] = []
    word = ""
    open_quote = ""
    output_paths: list[str] = []
    expects_redirect_target = False
    text = _strip_comments_and_heredocs(command_line).replace("\\\n", " ") + "\n"
    resume_index = 0
    for index, char in enumerate(text):
        if index < resume_index:
            continue
        is_descriptor_prefix = char == "&" and expects_redirect_target  # as in 2>&1
        if char == "\\" and text[index + 1] in _ESCAPABLE_CHARACTERS[open_quote]:
            word += text[index + 1]
            resume_index = index + 2
        elif open_quote == '"' and (char == "`" or text.startswith("$(", index)):
            start_index = index + (1 if char == "`" else 2)
            end_index = text.find("`" if char == "`" else ")", start_index)
            script = text[start_index:end_index]
            # Without "$(", the script has no nested substitution, which bounds the recursion.
            commands += _tokenize_commands(script.replace("$(", "("))
            word += "$()"
            resume_index = start_index + len(script) + 1
        elif open_quote:
            if char == open_quote:
                open_quote = ""
            else:
                word += char
        elif char == "#" and text[index - 1].isspace() and not word:
            resume_index = text.index("\n", index)
        elif char in "'\"":
            open_quote = char
        elif char == ">":
            if word and not word.isdecimal():  # A number here is a file descriptor.
                words.append(word)
            word = ""
            expects_redirect_target = True
        elif char.isspace() or (char in _SEPARATORS and not is_descriptor_prefix):
            if word and expects_redirect_target:
                if not word.startswith(("&", "/dev/")):
                    output_paths.append(word)
                expects_redirect_target = False
            elif word:
                words.append(word)
            word = ""
            if char in _SEPARATORS:
                commands.append((words, output_paths))
                words = []
                output_paths = []
                expects_redirect_target = False
        else:
            word += char
    # An unclosed quote consumes the final newline, which leaves the last command pending.
    commands.append((words, output_paths))
    return commands


def _strip_comments_and_heredocs(command_line: str) -> str:
    """Return `command_line` without comment lines, and here-documents that no shell reads."""
    lines = []
    delimiter = ""
    is_script = False
    for line in command_line.splitlines():
        if delimiter and line.strip() == delimiter:
            delimiter = ""
        elif delimiter:
            if is_script:
                lines.append(line)
        elif not line.lstrip().startswith("#"):
            lines.append(line)
            delimiter = _find_heredoc_delimiter(line)
            is_script = bool(delimiter) and not _SHELLS.isdisjoint(line.replace("<<", " ").split())
    return "\n".join(lines)


def _find_heredoc_delimiter(line: str) -> str:
    """Return the delimiter of the here-document that `line` starts, or ""."""
    words = line.partition("<<")[2].lstrip("- ").split()
    delimiter = words[0].strip("'\")") if words else ""
    return delimiter if delimiter.isidentifier() else ""
