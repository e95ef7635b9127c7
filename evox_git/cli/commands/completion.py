"""`evox completion`: print a shell completion script."""

from argparse import ArgumentParser, Namespace

import shtab

from evox_git.cli import options
from evox_git.cli.parser import COMMANDS, CommandParser, load_command_module
from evox_git.cli.reply import Reply

_SHELLS = ("bash", "zsh", "fish", "powershell", "tcsh")
_PATH_METAVARS = {"FILE", "PATH", "NAME|PATH", "DIR"}


def configure_parser(parser: ArgumentParser) -> None:
    parser.add_argument("shell", type=options.normalize_choice, choices=_SHELLS)
    parser.epilog = """To enable completion:
  bash        evox completion bash > ~/.evox.bash; echo '. ~/.evox.bash' >> ~/.bashrc
  zsh         evox completion zsh > ~/.evox.zsh; echo 'eval "$(<~/.evox.zsh)"' >> ~/.zshrc
  fish        evox completion fish > ~/.config/fish/completions/evox.fish
  powershell  evox completion powershell >> $PROFILE"""


def run_command(args: Namespace) -> Reply:
    root_parser = CommandParser(prog="evox")
    subparsers = root_parser.add_subparsers()
    for name, summary in COMMANDS.items():
        module = load_command_module(name)
        configure = module.configure_parser
        configure(subparsers.add_parser(name, help=summary))
    _enable_path_completion(root_parser)
    script = shtab.complete(root_parser, args.shell)
    return Reply({"shell": args.shell, "script": script}, script)


def _enable_path_completion(parser: ArgumentParser) -> None:
    """Mark the path arguments of `parser` by their metavar, so that no command depends on shtab."""
    for action in parser._actions:
        if action.metavar in _PATH_METAVARS:
            vars(action)["complete"] = shtab.FILE
        if isinstance(action.choices, dict):
            for choice in action.choices.values():
                if isinstance(choice, ArgumentParser):
                    _enable_path_completion(choice)
