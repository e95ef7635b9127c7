"""Passwords in assignments, connection strings, flags, SQL and prose."""

import re

from evox_git.gates.leaks.rule import LeakRule
from evox_git.gates.leaks.values import (
    ASSIGNMENT,
    TWO_FIELD_ASSIGNMENT,
    VALUE,
    is_key,
    is_literal,
    is_password,
)
from evox_git.gates.regexes import RegexPattern, get_text_after, get_text_before

_PASSWORD_NAME = r"(?:pass(?:word|wd|phrase|code)?|pwd|_pw|psk|密码|口令)"


def _is_assigned_password(match: re.Match[str], value: str) -> bool:
    preceding_text = get_text_before(match, 12)
    next_character = get_text_after(match, 1)
    # Exclude "bypass", "compass", "askpass", paths and calls.
    if preceding_text.endswith(("by", "com", "/", "ask")) or next_character == "(":
        return False
    if match["name"] in ("pass", "pwd", "psk"):
        return is_password(value)
    # Quotes, an XML element or a DSN mark the value as a literal, unless more words follow.
    if match["quote"] or match["assign"] == ">" or preceding_text.endswith(";"):
        return is_password(value) if next_character == " " else is_literal(value)
    # An unquoted plain word is a variable in code, but a literal in a shell assignment.
    is_shell_assignment = match["assign"] == "=" and next_character not in (",", ")")
    if is_shell_assignment and "_" not in value:
        return is_literal(value)
    return is_password(value)


def _is_literal_value(_match: re.Match[str], value: str) -> bool:
    return is_literal(value)


def _is_password_value(_match: re.Match[str], value: str) -> bool:
    return is_password(value)


def _is_real_pin(_match: re.Match[str], digits: str) -> bool:
    return len(set(digits)) > 2 and digits not in "0123456789"


def _is_password_argument(match: re.Match[str], value: str) -> bool:
    return is_literal(value) if match["quote"] else is_password(value)


def _build_flag_pattern(
    id: str, *, programs: str, flag: str, example: str, counterexample: str
) -> RegexPattern:
    """Build a pattern for a `flag` regex that takes a password only in the listed `programs`."""
    program_names = programs.replace(" ", "|")
    return RegexPattern(
        id,
        rf"\b({program_names})(?:(?! \1 )[^\n|;&]){{0,120}}? {flag}{VALUE}",
        keywords=programs,
        validator=_is_password_argument,
        example=example,
        counterexample=counterexample,
    )


_PASSWORD = LeakRule(
    "password",
    cause="The text contains a password.",
    patterns=(
        RegexPattern(
            "assignment",
            rf"(?P<name>{_PASSWORD_NAME})(?P<assign>{ASSIGNMENT}|{TWO_FIELD_ASSIGNMENT}){VALUE}",
            keywords="pass pwd _pw psk 密码 口令",
            validator=_is_assigned_password,
            example="DB_PASSWORD={{alnum:14}}",
            counterexample="DB_PASSWORD=$DB_PASSWORD",
        ),
        # In flags, SQL, netrc and prose, the value follows after a space or a short phrase.
        RegexPattern(
            "value-after-name",
            r"(?:pass(?:word|wd|phrase|code)|(?:-|store|key|require|and )pass)\b(?: "
            r"(?:for|of|on) (?:\S{1,40} ){0,4}?\S{1,40}?(?::| (?:is|was|to)(?: now| still)?:?)|"
            r"(?::| (?:is|was|to|as|remains|becomes)"
            r"(?: now| still| just| (?:\w{2,12} )?(?:set|changed|reset|rotated) to)?:?|,)?) \(?"
            rf"{VALUE}",
            keywords="pass",
            validator=_is_password_value,
            example="The password is {{alnum:14}}.",
            counterexample="The password is required.",
        ),
        RegexPattern(
            "value-before-name",
            r"(?<![^\s\"'`])(?P<value>[^\s\"'`]{6,80}+)[\"'`]? "
            r"(?:as|for|is) (?:the|its|your|my) (?:\w{1,20} )?pass[wp]",
            keywords="password passphrase",
            validator=_is_password_value,
            example="Use {{alnum:14}} as the password.",
            counterexample="Use $TOKEN as the password.",
        ),
        # In `://pin:<digits>@host`, `pin` is a user name and `url-password` applies.
        RegexPattern(
            "pin",
            r"(?:\bpin(?: code)?(?: (?:for|of) [a-z ]{1,40}?)?(?: is |: ?|=)|"
            r"pass(?:code|word)(?: is |: ?|=)|"
            r"密码[是为:： ]{1,2})(?P<value>\d{4,12})(?![\w-]|\.\d| (?:char|byte|bit))",
            keywords="pin passcode password 密码",
            validator=_is_real_pin,
            fallback=True,
            example="The PIN is {{digits:6}}.",
            counterexample="The PIN is 1234.",
        ),
        RegexPattern(
            "value-after-name-zh",
            rf"(?:密码|口令|授权码)[^\x00-\x7f，。；]{{0,6}}[ :]{{0,2}}{VALUE}",
            keywords="密码 口令 授权码",
            validator=_is_password_value,
            example="密码改成 {{alnum:14}}",
            counterexample="密码改成 <新密码>",
        ),
        RegexPattern(
            "quoted-in-statement",
            r"(?:identified (?:with \w{1,40} )?by|(?:with|encrypted|login) password|"
            r"-securestring|--password|set_?password\() ?[\"'](?P<value>[^\"'\n]{4,80})[\"']",
            keywords="identified password securestring",
            validator=_is_literal_value,
            example="CREATE USER app IDENTIFIED BY '{{alnum:14}}'",
            counterexample="CREATE USER app IDENTIFIED BY '<password>'",
        ),
        RegexPattern(
            "multi-word-passphrase",
            r"(?:passphrase(?: is|:| ?=)?|password ?=) ?[\"'“]"
            r"(?P<value>[a-z]{3,12}(?:[ -]\w{2,12}){2,9})[\"'”]",
            keywords="passphrase password",
            validator=_is_literal_value,
            example="The passphrase is '{{words:4}}'.",
            counterexample="The passphrase is 'your passphrase here'.",
        ),
        RegexPattern(
            "login-pair",
            r"(?:\b(?:log|sign)(?:ged|ed)?[ -]?in (?:as|with)|"
            r"credentials?(?: are|:)?|login(?: is|:)|"
            rf"[账帐][号户][^ -~]{{0,4}}) ?[a-z][\w.@-]{{1,40}}"
            rf"(?: ?/ ?|:(?!//)| with | and ){VALUE}",
            keywords="log sign cred 账号 帐号 账户",
            validator=_is_password_value,
            example="Log in as admin / {{alnum:14}}",
            counterexample="Log in as admin / admin",
        ),
        RegexPattern(
            "call-arguments",
            r"(?:auth ?= ?|auth|login|credentials?)\([\"'][^\"'\n]{1,60}[\"'], ?[\"']"
            r"(?P<value>[^\"'\n]{4,80})[\"']",
            keywords="auth login( credential",
            validator=_is_literal_value,
            example="smtp.login('app', '{{alnum:14}}')",
            counterexample="smtp.login('app', 'password')",
        ),
        RegexPattern(
            "piped-to-stdin",
            rf"(?:echo(?: -n)?|printf(?: \S{{2,6}})?) (?:[\"']?\w{{1,32}}:)?{VALUE}[\"']? ?\| ?"
            r"(?:sudo -s|(?:sudo )?chpasswd|kinit|[^\n|]{1,100}-stdin)",
            keywords="-stdin chpasswd sudo kinit",
            validator=_is_literal_value,
            example="echo {{alnum:14}} | sudo -S ls",
            counterexample="echo $PASSWORD | sudo -S ls",
        ),
        RegexPattern(
            "net-use",
            rf"/user:\S{{1,60}} {VALUE}",
            keywords="/user:",
            validator=_is_password_value,
            example="net use Z: /user:app {{alnum:14}}",
            counterexample="net use Z: /user:app *",
        ),
        _build_flag_pattern(
            "http-client-flag",
            programs="curl wget http smbclient",
            flag=r"(?:-u|--user|--proxy-user|-a|--auth)[ =]?[\"']?[\w.@\\-]{0,60}[:%]",
            example="curl -u app:{{alnum:14}} localhost",
            counterexample="curl -u app:$TOKEN localhost",
        ),
        _build_flag_pattern(
            "attached-p-flag",
            programs="mysql mariadb 7z rar",
            flag="-p",
            example="mysql -u app -p{{alnum:14}}",
            counterexample="mysql -u app -p orders",
        ),
        _build_flag_pattern(
            "separate-p-flag",
            programs=(
                "sshpass login mongo sqlcmd bcp zip unzip twine "
                "mosquitto ipmitool signtool keychain"
            ),
            flag="[-/]p ",
            example="sshpass -p {{alnum:14}} ssh localhost",
            counterexample="sshpass -p $PASSWORD ssh localhost",
        ),
        _build_flag_pattern(
            "redis-flag",
            programs="redis-cli",
            flag="(?:-a|auth) ",
            example="redis-cli -a {{alnum:14}}",
            counterexample="redis-cli -a $REDIS_PASSWORD",
        ),
        _build_flag_pattern(
            "ldap-flag",
            programs="ldap",
            flag="-w ",
            example="ldapsearch -w {{alnum:14}}",
            counterexample="ldapsearch -w $BIND_PASSWORD",
        ),
        _build_flag_pattern(
            "openssl-flag",
            programs="openssl",
            flag="-k ",
            example="openssl enc -k {{alnum:14}}",
            counterexample="openssl enc -k $PASSPHRASE",
        ),
        _build_flag_pattern(
            "snmp-flag",
            programs="snmp",
            flag="-[cax] ",
            example="snmpwalk -c {{alnum:14}} localhost",
            counterexample="snmpwalk -c public localhost",
        ),
        _build_flag_pattern(
            "ssh-keygen-flag",
            programs="ssh-keygen",
            flag="-[np] ",
            example="ssh-keygen -N {{alnum:14}}",
            counterexample="ssh-keygen -N '' -t ed25519",
        ),
        _build_flag_pattern(
            "htpasswd-argument",
            programs="htpasswd",
            flag=r"-\w{0,3}b\w{0,3} (?:\S{1,80} ){2}",
            example="htpasswd -b users app {{alnum:14}}",
            counterexample="htpasswd -b users app $PASSWORD",
        ),
        _build_flag_pattern(
            "rabbitmq-argument",
            programs="rabbitmqctl",
            flag=r"(?:add_user|change_password) \S{1,40} ",
            example="rabbitmqctl add_user app {{alnum:14}}",
            counterexample="rabbitmqctl add_user app guest",
        ),
    ),
)
_URL_PASSWORD = LeakRule(
    "url-password",
    cause="The text contains a password in a connection string.",
    patterns=(
        RegexPattern(
            "userinfo",
            r"://[^\s:/@]{0,80}+:(?P<value>[^\s/]{1,200})@[\w\[$<{]",
            keywords="@",
            validator=_is_literal_value,
            example="postgres://app:{{alnum:14}}@localhost/db",
            counterexample="postgres://app:${PASSWORD}@localhost/db",
        ),
        RegexPattern(
            "token-as-user",
            r"://(?P<value>[\w-]{16,200}+):?(?:x-oauth-basic)?@",
            keywords="@",
            validator=lambda _, value: is_key(value),
            example="https://{{alnum:32}}@example.com/a.git",
            counterexample="https://x-access-token@example.com/a.git",
        ),
        RegexPattern(
            "go-mysql-dsn",
            r":(?P<value>[^\s:]{4,80})@tcp\(",
            keywords="@tcp(",
            validator=_is_literal_value,
            example="app:{{alnum:14}}@tcp(localhost)/db",
            counterexample="app:password@tcp(localhost)/db",
        ),
        RegexPattern(
            "oracle",
            r"(?:sqlplus (?:-\w )?|oracle:\w{3,4}:|(?:ex|im)pdp )\w{1,40}/(?P<value>[^\s@]{4,80})@",
            keywords="sqlplus oracle: expdp impdp",
            validator=_is_literal_value,
            example="sqlplus app/{{alnum:14}}@orcl",
            counterexample="sqlplus scott/tiger@orcl",
        ),
        RegexPattern(
            "pgpass",
            r":5432:[\w*-]{1,64}:[\w*-]{1,64}:" + VALUE,
            keywords=":5432:",
            validator=_is_password_value,
            example="localhost:5432:db:app:{{alnum:14}}",
            counterexample="localhost:5432:db:app:<password>",
        ),
    ),
)
RULES = (_PASSWORD, _URL_PASSWORD)
