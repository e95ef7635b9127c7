"""Data that identifies a person: home directories, email addresses, logins and numbers."""

import re

from evox_git.gates.leaks.keywords import LONG_NUMBER
from evox_git.gates.leaks.rule import LeakRule
from evox_git.gates.regexes import RegexPattern, get_text_before
from evox_git.gates.words import parse_word_set

# Accounts of container images, CI services and operating systems, and sample user names.
_GENERIC_USER_NAMES = parse_word_set("""
    admin administrator agent airflow all app application appuser azureuser bot build builder ci
    circleci codespace coder containeradministrator debian default deploy dev developer docker
    ec2-user email example foo git github gitlab-runner gitpod gradle guest hadoop index jenkins
    jovyan linuxbrew login me myself myname myuser name no-reply nobody node nonroot noreply opc pi
    postgres pptruser public root runner runneradmin sagemaker-user service shared site someone
    test travis ubuntu user sbx_user user_name username vagrant vcap vscode vsts worker www www-data
    xxx you your-name your-user your-username your_name your_user your_username yourname youruser
    yourusername
""")
_GENERIC_MAILBOXES = ("git", "hg", "noreply", "no-reply", "user", "you", "name", "username")
_GENERIC_MAILBOX_PREFIXES = ("your", "action", "github-actions")
_SAMPLE_DOMAINS = parse_word_set("""
    acme b bar company contoso domain example fabrikam foo host invalid libssh localhost mycompany
    mydomain noreply openssh server test your-company your-domain yourcompany yourdomain
""")
# File extensions that look like top-level domains in a name that contains `@`.
_FILE_EXTENSIONS = parse_word_set("go gz js md py rb rs sh so ts")
_GENERIC_TLDS = "com|net|org|edu|gov|mil|biz|info|dev|app|xyz|tech|cloud|email|online|name|team|pro"
_TEST_CARD_PREFIXES = (
    "42424242",
    "41111111",
    "40000",
    "55555555",
    "40128888",
    "37828224",
    "51051051",
)
_WEB_FILE_EXTENSIONS = (".htm", ".html", ".php", ".js", ".jsx", ".ts", ".tsx", ".vue")
_SAMPLE_DIGITS = ("1234567", "13800138000", "55501", "7700900", "79460", "000000")
_USER_NAME = (
    r"(?P<name>[^\s!-,/:-@\[-^`{-~.，。；：、（）…][^\s!-,/:-@\[-^`{-~，。；：、（）]{0,63}+)"
)
# The contact in a copyright notice is published, and most licences forbid removing it.
_COPYRIGHT_NOTICE = r"(?:copyright:? (?:\(c\) |© )?|© ?)(?:19|20)\d\d"
_PATH_SEPARATOR = r"(?:\\{1,4}|/)"


def _has_personal_name(match: re.Match[str], _value: str) -> bool:
    return match["name"].rstrip(".0123456789") not in _GENERIC_USER_NAMES


def _is_personal_home(match: re.Match[str], path: str) -> bool:
    # `/users/7` is an HTTP route; the macOS directory is capitalized.
    if path.startswith("/users") or path.rpartition("/")[2].isdecimal():
        return False
    if path.endswith(_WEB_FILE_EXTENSIONS):
        return False
    if get_text_before(match, 5).endswith(("get ", "post ")):
        return False
    return _has_personal_name(match, path)


def _is_personal_email(match: re.Match[str], _address: str) -> bool:
    labels = match["domain"].split(".")
    if labels[-1] in _FILE_EXTENSIONS or not _SAMPLE_DOMAINS.isdisjoint(labels[-3:-1]):
        return False
    if match["name"] in _GENERIC_MAILBOXES or match["name"].startswith(_GENERIC_MAILBOX_PREFIXES):
        return False
    preceding_text = get_text_before(match, 120)
    if re.search(_COPYRIGHT_NOTICE, preceding_text):
        return False
    # After the user info of a URL, `@` introduces a host and not a mail domain.
    return not re.search(r"://[^\s/]*$", preceding_text)


def _is_real_birth_date(_match: re.Match[str], date: str) -> bool:
    return not date.startswith(("1970", "1900", "2000-01-01", "0000"))


def _extract_digits(number: str) -> str:
    return "".join(filter(str.isdigit, number))


def _is_real_number(_match: re.Match[str], number: str) -> bool:
    digits = _extract_digits(number)
    return (
        len(set(digits)) > 2
        and not digits.startswith(("1555", "555"))
        and not any(sample in digits for sample in _SAMPLE_DIGITS)
    )


def _is_real_card_number(match: re.Match[str], number: str) -> bool:
    digits = _extract_digits(number)
    if digits.startswith(_TEST_CARD_PREFIXES) or not _is_real_number(match, number):
        return False
    if re.search(r"card|visa|amex|\bpan\b|卡", get_text_before(match, 40)):
        return True
    is_grouped = re.match(r"\d{4}[ -]\d{4,6}[ -]\d{4}", number) is not None
    return is_grouped and _has_luhn_checksum(digits)


def _has_luhn_checksum(digits: str) -> bool:
    total = 0
    for index, digit in enumerate(reversed(digits)):
        value = 2 * int(digit) if index % 2 else int(digit)
        total += value // 10 + value % 10
    return total % 10 == 0


_HOME_PATH = LeakRule(
    "home-path",
    cause="The text contains a home directory with a user name.",
    remediation="Write ~ or /home/<user>.",
    placeholder="~",
    patterns=(
        RegexPattern(
            "unix",
            r"(?:(?<![\w~.}>)\]*%-])|(?<=-[il])|(?<=\\n))"
            r"(?:/(?:usr|var|export|data|mnt|\w{1,8}fs|lustre|scratch|mnt/[a-z]|"
            rf"cygdrive/[a-z]|[a-z]|host_mnt|volumes/\w{{1,20}}))?/(?:home|users)/{_USER_NAME}",
            keywords="/home/ /users/",
            validator=_is_personal_home,
            example="/home/{{alpha:8}}/app",
            counterexample="/home/runner/work",
        ),
        RegexPattern(
            "windows",
            rf"(?:\b[a-z]:{_PATH_SEPARATOR}(?:users|documents and settings)|\\\\wsl"
            rf"[\w$.\\-]{{1,50}}\\home){_PATH_SEPARATOR}{_USER_NAME}(?: [a-z]{{2,20}}(?=[\\/]))?",
            keywords=":\\users :\\\\users :/users \\home\\ settings\\",
            validator=_has_personal_name,
            example=r"C:\Users\{{alpha:8}}\app",
            counterexample=r"C:\Users\Public\app",
        ),
        RegexPattern(
            "url-encoded",
            r"%2f(?:users|home)%2f(?P<name>[a-z][\w.-]{0,63}+)",
            keywords="%2fusers %2fhome",
            validator=_has_personal_name,
            example="file=%2Fhome%2F{{alpha:8}}",
            counterexample="file=%2Fhome%2Frunner",
        ),
    ),
)
_EMAIL = LeakRule(
    "email",
    cause="The text contains an email address.",
    remediation="Use an address at example.com.",
    placeholder="<email>",
    patterns=(
        RegexPattern(
            "address",
            r"(?<![\w.+-])(?P<name>[\w.+-]{1,64}+)(?:@|%40)"
            rf"(?P<domain>(?:[a-z\d-]{{1,63}}+\.){{1,5}}(?:{_GENERIC_TLDS}|[a-z]{{2}}))"
            r"(?![\w(-]|\.\w)",
            keywords="@ %40",
            validator=_is_personal_email,
            example="{{alpha:8}}@{{alpha:10}}.com",
            counterexample="{{alpha:8}}@example.com",
        ),
        RegexPattern(
            "obfuscated-address",
            r"(?<![\w.+-])[\w.+-]{1,64}+ ?[\[(]at[\])] ?(?!example)[\w-]{1,63}+"
            r"(?:(?:\.| ?[\[(]dot[\])] ?)[a-z]{2,20}){1,3}",
            keywords="[at] (at)",
            example="{{alpha:8}} [at] {{alpha:10}} [dot] com",
            counterexample="{{alpha:8}} [at] example [dot] com",
        ),
    ),
)
_PERSONAL_LOGIN = LeakRule(
    "personal-login",
    cause="The text contains a shell prompt with a user name and a host name.",
    remediation="Remove the prompt.",
    patterns=(
        RegexPattern(
            "shell-prompt",
            r"(?<![\w.-])(?P<name>[a-z][\w.-]{1,31}+)@[a-z][\w-]{1,62}+"
            r"(?=:~| ~| \S{1,40} ?[%$] | mingw)",
            keywords="@",
            validator=_has_personal_name,
            example="{{alpha:8}}@laptop:~$ make",
            counterexample="root@builder:~$ make",
        ),
    ),
)
_PERSONAL_NUMBER = LeakRule(
    "personal-number",
    cause="The text contains a phone, card or identity number, or a birth date.",
    remediation="Write <number>.",
    patterns=(
        RegexPattern(
            "birth-date",
            r"(?:\bborn(?: on)?|date of birth|\bdob|出生日期|生日)[:=：是为 ]{1,4}"
            r"(?P<value>\d{1,4}[-/.]\d\d?[-/.]\d{1,4})",
            keywords="born birth dob 出生 生日",
            validator=_is_real_birth_date,
            example="Date of birth: 1987-04-23",
            counterexample="Date of birth: 1970-01-01",
        ),
        RegexPattern(
            "international-phone",
            r"(?<![\w+.)-])\+[1-9]\d{0,2}"
            r"(?:[ -]\(?\d{1,5}\)?(?:[ -]?\d){6,10}|\d{9,11})(?![\w:]|\.\d)",
            keywords=LONG_NUMBER,
            validator=_is_real_number,
            example="+49 30 {{digits:8}}",
            counterexample="+1 555 010 0199",
        ),
        RegexPattern(
            "us-phone",
            r"(?<![\w.-])(?:\([2-9]\d\d\) ?|[2-9]\d\d-)\d{3}-\d{4}(?![\w-])",
            keywords=LONG_NUMBER,
            validator=_is_real_number,
            example="(415) {{digits:3}}-{{digits:4}}",
            counterexample="(415) 555-0132",
        ),
        RegexPattern(
            "labelled-phone",
            r"(?:phone|mobile|\btel\b|\bsms\b|whatsapp|手机|电话|联系|短信|号码|微信)"
            r"[^\d\n]{0,30}+(?<![a-z_-])"
            r"(?P<value>(?:1[3-9]\d|0\d\d|[2-9]\d\d(?=[ .-]))(?:[ .-]?\d){7,11})(?!\w)",
            keywords=LONG_NUMBER,
            validator=_is_real_number,
            example="mobile: 139{{digits:8}}",
            counterexample="mobile: 13800138000",
        ),
        RegexPattern(
            "us-social-security",
            r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])",
            keywords=LONG_NUMBER,
            validator=_is_real_number,
            example="{{digits:3}}-{{digits:2}}-{{digits:4}}",
            counterexample="123-45-6789",
        ),
        RegexPattern(
            "chinese-resident-id",
            r"(?<![\w.])[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dx](?!\w)",
            keywords=LONG_NUMBER,
            validator=_is_real_number,
            example="11010519870423{{digits:4}}",
            counterexample="11010519871323{{digits:4}}",
        ),
        RegexPattern(
            "labelled-identity-number",
            r"(?:身份证|护照|社保|\bssn\b|social security|passport (?:n|#)|national id|"
            r"\biban\b)[^\d\n]{0,20}?(?P<value>(?:\b[a-z]{1,2})?\d(?: ?\d){7,30}x?)",
            keywords=LONG_NUMBER,
            validator=_is_real_number,
            example="passport no. E{{digits:8}}",
            counterexample="passport no. E12345678",
        ),
        RegexPattern(
            "iban",
            r"\b(?:de|fr|gb|nl|es|it|ch|at|be|pl|se)\d\d"
            r"(?: [a-z\d]{4})(?: \d{4}){2,5}(?: \d{1,3})?",
            keywords=LONG_NUMBER,
            validator=_is_real_number,
            example="DE{{digits:2}} {{digits:4}} {{digits:4}} {{digits:4}} {{digits:4}}",
            counterexample="DE00 0000 0000 0000 0000",
        ),
        RegexPattern(
            "payment-card",
            r"(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){11,15}(?![\w-])",
            keywords=LONG_NUMBER,
            validator=_is_real_card_number,
            example="card 4{{digits:15}}",
            counterexample="card 4242 4242 4242 4242",
        ),
    ),
)
RULES = (_HOME_PATH, _EMAIL, _PERSONAL_LOGIN, _PERSONAL_NUMBER)
