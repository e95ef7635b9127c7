"""Command triggers: a program, its leading operands and its options. Hooks import this module."""

from evox_git.text.shell import SimpleCommand, normalize_program, parse_command_line

# A longer word after one dash, such as `-name`, is a single option.
_MAX_CLUSTER_LENGTH = 3


def parse_command_trigger(trigger: str) -> list[str]:
    """Return the normalized program and the arguments of `trigger`; [] unless it is one command."""
    commands = parse_command_line(trigger)
    if len(commands) != 1:
        return []
    program, *arguments = commands[0].words
    return [normalize_program(program), *arguments]


def list_invocations(command: SimpleCommand) -> list[tuple[str, list[str]]]:
    """Return the program and arguments of `command`, and those of each of its wrappers."""
    words = command.words
    wrapper_indexes = range(len(words) - len(command.arguments) - 1)
    wrappers = [(normalize_program(words[index]), words[index + 1 :]) for index in wrapper_indexes]
    return [*wrappers, (command.program, command.arguments)]


def has_arguments(arguments: list[str], expected: list[str]) -> bool:
    """Return whether `arguments` start with the operands of `expected` and have all its options."""
    options = _expand_options(arguments)
    for option in expected:
        if option.startswith("-") and not _split_cluster(option) <= options:
            return False
    operands = [word for word in expected if not word.startswith("-")]
    follows_option = False
    for word in arguments:
        is_option = word.startswith("-")
        if operands and word == operands[0]:
            del operands[0]
        # A word after an option can be its value, as in `git -C app push`.
        elif not is_option and not follows_option:
            break
        follows_option = is_option and "=" not in word
    return not operands


def _expand_options(arguments: list[str]) -> set[str]:
    options = set()
    for word in arguments:
        if word.startswith("-"):
            options |= {word.partition("=")[0], *_split_cluster(word)}
    return options


def _split_cluster(option: str) -> set[str]:
    """Return `-rf` as `-r` and `-f`, and any other option unchanged."""
    letters = option[1:]
    if letters.isalpha() and len(letters) <= _MAX_CLUSTER_LENGTH:
        return {f"-{letter}" for letter in letters}
    return {option}
