"""Details of private infrastructure: addresses, host names, file shares and cloud accounts."""

import re

from evox_git.gates.leaks.keywords import DOTTED_QUAD, HEX_GROUPS
from evox_git.gates.leaks.rule import LeakRule
from evox_git.gates.regexes import RegexPattern, get_text_after, get_text_before
from evox_git.gates.words import parse_word_set

# Identical on every network: defaults of routers, containers and clouds, and public resolvers.
_WELL_KNOWN_ADDRESSES = parse_word_set("""
    10.0.0.1 10.0.2.2 10.0.2.15 10.0.3.2 10.43.0.1 10.43.0.10 10.88.0.1 10.96.0.1 10.96.0.10
    10.255.255.1 10.255.255.255 100.100.100.100 100.100.100.200 169.254.169.253 169.254.169.254
    169.254.170.2 172.17.0.1 172.17.0.2 172.18.0.1 172.31.255.255 192.168.0.1 192.168.1.1
    192.168.0.0 192.168.1.0 192.168.49.2 192.168.56.1 192.168.65.2 192.168.99.100 192.168.122.1
    192.168.255.255 1.0.0.1 1.1.1.1 1.2.3.4 8.8.4.4 8.8.8.8 9.9.9.9 114.114.114.114 119.29.29.29
    208.67.222.222 223.5.5.5 223.6.6.6
""")
_RESERVED_PREFIXES = ("0.", "127.", "192.0.2.", "198.51.100.", "203.0.113.")
_SAMPLE_MAC_PREFIXES = parse_word_set("0000 ffff 0242 aabb 0011 dead 0123 1122 1234 0100")
_VERSION_CONTEXT = (
    r"(?:[=<>~^]=|[<>^~]|[a-z]-)\s?$|version|版本|升级|降级|(?:up|down)grad|release|firmware|"
    r"driver|runtime|built (?:with|against)|requires|\bcu\d|-cu\d|\b(?:sdk|pin|install|"
    r"assembly|cudnn|cuda|tensorrt|oracle|weblogic|windows|db2|build)\b\W{0,3}(?:\S+ ){0,2}$"
)
_HOST_CONTEXT = (
    r"(?:://|@|\b(?:ssh|ping|dig|nslookup|telnet|curl|host|hostname|server|resolve|"
    r"lookup|enotfound|reach|bastion|connect(?:ion|ing)? to)\W{1,3}|(?:连接|访问|服务器|主机)\W?)$"
)
# Host name labels that denote a tool or a placeholder, never a private machine.
_PUBLIC_LABELS = parse_word_set("""
    a app b bar cluster company compute containers default device docker domain ec2 example foo
    gateway google host hostname kube kubernetes lima localhost machine metadata minikube my myapp
    mycompany myhost myproject myservice mysite name namespace ns orb other pod printer raspberrypi
    server service share site some svc system test wsl your yourcompany
""")
_CLUSTER_LABELS = parse_word_set("""
    api backend cache data database db dns frontend grafana headless kafka mongo monitoring mysql
    nginx postgres postgresql prometheus rabbitmq redis web
""")
_SHARE_LABELS = parse_word_set("fileserver nas servername")
# Labels that mark a dotted name as a package, an attribute or a file.
_CODE_LABELS = parse_word_set("""
    android androidx browser chrome com compose conf config docker-compose env gradle io java javax
    jdk kotlin kotlinx net okhttp3 org process rc scala self settings storage sun this threading
    torch werkzeug window asgiref gevent values
""")
_FIRST_LABEL = r"(?<![\w.-])[a-z\d][a-z\d-]{0,62}+"


def _is_used_as_host(match: re.Match[str]) -> bool:
    if re.search(_HOST_CONTEXT, get_text_before(match, 24)):
        return True
    return re.match(r":[\d/]|\"?,? port", get_text_after(match, 8)) is not None


def _is_private_ipv4(match: re.Match[str], address: str) -> bool:
    if address in _WELL_KNOWN_ADDRESSES or address.startswith(_RESERVED_PREFIXES):
        return False
    octets = [int(part) for part in address.split(".")]
    first, second = octets[:2]
    if max(octets) > 255 or first >= 224 or octets[2:] == [0, 0]:
        return False
    if (first, second) in ((192, 168), (169, 254)) or (first == 172 and 16 <= second < 32):
        return True
    if first == 10 or (first == 100 and 64 <= second < 128):
        if _is_used_as_host(match):
            return True
        return not re.search(_VERSION_CONTEXT, get_text_before(match, 32))
    # Any other dotted quad is treated as a version number unless it is used as a host.
    return first > 12 and _is_used_as_host(match)


def _is_private_ipv6(match: re.Match[str], _address: str) -> bool:
    return len(match[0]) > 9 and not match[0].startswith("fd00:ec2:")


def _is_complete_ipv6(_match: re.Match[str], address: str) -> bool:
    return "::" in address or address.count(":") == 7


def _is_real_mac_address(_match: re.Match[str], address: str) -> bool:
    return address.lower().replace(":", "")[:4] not in _SAMPLE_MAC_PREFIXES


def _split_labels(host: str) -> set[str]:
    return set(host.lower().replace("-", ".").split("."))


def _is_numbered_host(match: re.Match[str], _host: str) -> bool:
    return "example" not in match[0] and _is_used_as_host(match)


def _is_internal_host(match: re.Match[str], _host: str) -> bool:
    name, suffix = match["name"], match["suffix"]
    labels = _split_labels(name)
    if labels <= _PUBLIC_LABELS or "example" in labels:
        return False
    if name.endswith(".svc.cluster"):
        return not labels <= _PUBLIC_LABELS | _CLUSTER_LABELS and not name.startswith("svc.")
    if _is_used_as_host(match):
        return True
    is_path_component = re.search("(?<!/)/$", get_text_before(match, 2)) is not None
    if is_path_component or not _CODE_LABELS.isdisjoint(name.split(".")):
        return False
    if suffix in ("corp", "lan", "intranet", "intra", "localdomain", "home.arpa"):
        return True
    # These suffixes also end attributes and file names, which seldom contain `-`, `.` or a digit.
    return suffix in ("local", "internal", "consul") and re.search(r"[-.\d]", name) is not None


def _is_internal_subdomain(match: re.Match[str], _host: str) -> bool:
    labels = match[0].split(".")
    return labels[0] not in _CODE_LABELS and labels[-2] not in _PUBLIC_LABELS


def _is_real_endpoint(match: re.Match[str], _host: str) -> bool:
    return not re.search("xxx|example|abc|123456|^my|tailnet", match[0])


def _is_real_file_server(_match: re.Match[str], host: str) -> bool:
    return not _split_labels(host) <= _PUBLIC_LABELS | _SHARE_LABELS


def _is_real_account(_match: re.Match[str], number: str) -> bool:
    return len(set(number)) > 3 and number not in "0123456789012"


_PRIVATE_ADDRESS = LeakRule(
    "private-address",
    cause="The text contains the network address of a machine.",
    remediation="Write <address> or 192.0.2.1.",
    placeholder="<address>",
    patterns=(
        RegexPattern(
            "ipv4",
            r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)",
            keywords=DOTTED_QUAD,
            validator=_is_private_ipv4,
            example="ssh 10.42.7.19",
            counterexample="Upgrade the driver to 10.4.1.7.",
        ),
        RegexPattern(
            "ec2-host-name",
            r"\bip-(?:10|172|192)(?:-\d{1,3}){3}\b",
            keywords="ip-1",
            example="ip-10-42-7-19",
            counterexample="ip-10-x-x-x",
        ),
        RegexPattern(
            "private-ipv6",
            r"(?<![\w:])(?:f[cd][\da-f]{2}|fe80)(?::[\da-f]{0,4}){1,6}:[\da-f]{1,4}(?!:?\w)",
            keywords=f"fe80: {HEX_GROUPS}",
            validator=_is_private_ipv6,
            example="fd12:3456:789a::1",
            counterexample="fd00::1",
        ),
        RegexPattern(
            "mac-address",
            r"(?<![\w:-])[\da-f]{2}(?::[\da-f]{2}){5}(?![\w-]|:\w)",
            keywords=HEX_GROUPS,
            validator=_is_real_mac_address,
            example="3c:22:fb:{{hex:2}}:{{hex:2}}:{{hex:2}}",
            counterexample="00:11:22:33:44:55",
        ),
        RegexPattern(
            "global-ipv6",
            r"(?<![\w:])(?!2001:0?db8|2001:4860|2606:4700)2[\da-f]{3}:[\da-f]{3,4}"
            r"(?::[\da-f]{0,4}){1,5}:[\da-f]{1,4}(?!:?\w)",
            keywords=HEX_GROUPS,
            validator=_is_complete_ipv6,
            example="2a02:{{hex:4}}:{{hex:4}}::1",
            counterexample="2001:db8::1",
        ),
    ),
)
_INTERNAL_HOST = LeakRule(
    "internal-host",
    cause="The text contains an internal host name.",
    remediation="Write <host> or a name under example.com.",
    placeholder="<host>",
    patterns=(
        # A numbered machine under a non-public domain, used as a host.
        RegexPattern(
            "numbered-host",
            r"(?<![\w.-])[a-z][a-z-]{1,30}+\d{1,3}\."
            r"(?:dmz|prod|staging|dc\d|mgmt|infra|office)(?:\.[a-z-]{2,63}+){0,3}+",
            keywords=".dmz .prod .stag .dc1 .dc2 .mgmt .infra .office",
            validator=_is_numbered_host,
            example="ssh db01.prod",
            counterexample="Load app2.prod from the profile list.",
        ),
        RegexPattern(
            "private-suffix",
            rf"(?P<name>{_FIRST_LABEL}(?:\.[a-z\d-]{{1,63}}+){{0,8}}?)\.(?P<suffix>internal|"
            r"corp|lan|local|"
            r"localdomain|intranet|intra|home\.arpa|home|private|priv|consul)(?![\w(-]|\.\w)",
            keywords=".internal .corp .lan .local .intra .home .priv .consul",
            validator=_is_internal_host,
            example="https://ci.{{alpha:8}}.corp/job",
            counterexample="http://host.docker.internal:8080",
        ),
        RegexPattern(
            "internal-subdomain",
            r"(?<![\w.-])(?:[a-z\d-]{1,63}+\.){0,6}?"
            r"(?:internal|corp|intra|intranet|(?<=\.)(?:int|lan|office|vpn))\."
            r"(?:[a-z\d-]{1,63}+\.){1,3}(?:com|net|org|io|cn|de|uk|co|dev|cloud)(?![\w(-]|\.\w)",
            keywords="internal. corp. intra .int. .lan. .office. .vpn.",
            validator=_is_internal_subdomain,
            example="wiki.corp.{{alpha:8}}.com",
            counterexample="wiki.corp.example.com",
        ),
        RegexPattern(
            "managed-endpoint",
            rf"{_FIRST_LABEL}(?:\.[a-z\d-]{{1,63}}+){{1,4}}?\."
            r"(?:(?:rds|cache)\.amazonaws\.com|ts\.net|mongodb\.net|rds\.aliyuncs\.com)",
            keywords=".rds. .cache.amazonaws .ts.net .mongodb.net",
            validator=_is_real_endpoint,
            example="orders.{{alpha:12}}.eu-west-1.rds.amazonaws.com",
            counterexample="mydb.xxx.eu-west-1.rds.amazonaws.com",
        ),
        RegexPattern(
            "unc-share",
            r"(?<![^\s\"'`(=\x80-\U0010ffff])(\\\\?)\1(?<=\\\\)"
            r"(?P<value>[a-z][\w.-]{2,62}+)\1[a-z][\w$-]",
            keywords="\\\\",
            validator=_is_real_file_server,
            example=r"\\{{alpha:8}}\builds",
            counterexample=r"\\server\share",
        ),
    ),
)
_CLOUD_ACCOUNT = LeakRule(
    "cloud-account",
    cause="The text contains a cloud account number.",
    remediation="Write 123456789012.",
    patterns=(
        RegexPattern(
            "arn",
            r"arn:aws[\w:-]{2,50}?:(?P<value>\d{12}):",
            keywords="arn:aws",
            validator=_is_real_account,
            example="arn:aws:iam::{{digits:12}}:role/deploy",
            counterexample="arn:aws:iam::123456789012:role/deploy",
        ),
        RegexPattern(
            "ecr-registry",
            r"\b(?P<value>\d{12})\.dkr\.ecr",
            keywords=".dkr.ecr",
            validator=_is_real_account,
            example="{{digits:12}}.dkr.ecr.eu-west-1.amazonaws.com",
            counterexample="123456789012.dkr.ecr.eu-west-1.amazonaws.com",
        ),
    ),
)
RULES = (_PRIVATE_ADDRESS, _INTERNAL_HOST, _CLOUD_ACCOUNT)
