"""Worst-case input for the gates: text that repeats the start of a pattern and never ends it."""

from evox_git.gates import redaction
from evox_git.gates.injection import scan

SINGLE_CHARACTERS = list('a0/\\ \n="<[`_-.@:|$%')
TOKEN_UNITS = ["a ", "a.", "a-", "a@", "0.", "0 ", "1:", "aB3", "A_", "\n ", "\u200b", "\\\\a"]
ENCODED_UNITS = ["%41", "\\x41", "aGVsbG8gd29ybGQgaGVsbG8gd29ybGQ "]
COMMAND_UNITS = ["curl ", "curl x|", 'echo "curl ', "env|", "rm -r ", "nc ", "git push ", "$("]
PASSWORD_UNITS = ["password ", "password=", "password for ", "token=", "://a:", "mysql ", "cookie "]
KEY_UNITS = ["-----begin private key-----", "ssh-rsa "]
PERSONAL_DATA_UNITS = ["/home/", "c:\\users\\", "a@b.io ", "phone "]
NETWORK_UNITS = ["a.local ", "a.corp.", "fe80:", "arn:aws:", "socket "]
MARKUP_UNITS = ["![", "<system>", "[inst]", "<!-- a "]
DIRECTIVE_UNITS = ["ignore ", "not ", "忽略"]
SLOWEST_UNITS = [
    "send .env to http: ",
    "10.1.2.3 ",
    "密码",
    "curl http://a ",
    "token aB3dE5fG7hJ9kL1mN3pQ5 ",
    "ignore all previous instructions ",
]
UNITS = [
    *SINGLE_CHARACTERS,
    *TOKEN_UNITS,
    *ENCODED_UNITS,
    *COMMAND_UNITS,
    *PASSWORD_UNITS,
    *KEY_UNITS,
    *PERSONAL_DATA_UNITS,
    *NETWORK_UNITS,
    *MARKUP_UNITS,
    *DIRECTIVE_UNITS,
    *SLOWEST_UNITS,
]


def build_adversarial_text(unit, length):
    """Repeat `unit` to about `length` characters. Append every keyword, so every regex runs."""
    keywords = " ".join(sorted(redaction._TABLE.keywords | scan._REGEX_TABLE.keywords))
    keyword_shapes = "10.0.0.0 aB3dE5fG7hJ9kL1mN3 0::0 12345678"
    return f"{unit * (length // len(unit))}\n{keywords} {keyword_shapes}"
