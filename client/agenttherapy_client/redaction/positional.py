"""Passwords that only their position in a command, a query or a call gives away."""

from collections.abc import Callable, Iterator

from .scanning import Rule, Span, Text, apply
from .values import is_opaque, is_password

_ARGUMENT = r"""(?:\\?"([^"\n]{1,256}?)\\?"|'([^'\n]{1,256})'|([^\s"'\\]{0,255}[^\s"'\\;,)]))"""
_STRING = r"""\\?["']([^"'\n]{1,256}?)\\?["']"""
# The rest of one command, which may run over continued lines.
_SAME_COMMAND = r"[^\n|;&]{0,200}?(?:(?<=\\)\n[^\n|;&]{0,100}?){0,6}?"
# Also as a list of arguments: `["-p", "..."]`.
_SPACE = r"""(?:[ =]|["'], ?)"""


def _option(programs: str, flags: str, accept: Callable[[str], bool] = is_password) -> Rule:
    """The password that follows one of `flags` in a call of one of `programs`."""
    pattern = rf"""(?:{programs})\b{_SAME_COMMAND}[ "'](?:{flags}){_ARGUMENT}"""
    return Rule("password", programs, pattern, accept)


def _phrase(cues: str, pattern: str, accept: Callable[[str], bool] = is_password) -> Rule:
    return Rule("password", cues, pattern, accept)


# Cues are whole words here.
_RULES = (
    _option("mysql|mysqldump|mysqladmin|mysqlsh|mysqlimport|mysqlcheck|mariadb|unrar|rar", "-p(?! )"),
    _option(
        "login|mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|rabbitmqadmin|cqlsh|cypher|keychain",
        rf"-p{_SPACE}(?!\d+\b)",
    ),
    _option("sqlcmd|bcp|ipmitool|zip|unzip|isql|pub|sub", "-P ?"),
    _option("ldapsearch|ldapadd|ldapmodify|ldapwhoami|ldapdelete|security", f"-w{_SPACE}"),
    _option("twine|influx|clickhouse", f"-p{_SPACE}", is_opaque),
    _option("kubeadm", f"--(?:discovery-|tls-bootstrap-)?token{_SPACE}|--certificate-key{_SPACE}"),
    _option("xfreerdp", "/p:"),
    _option("snmpwalk|snmpget|snmpbulkwalk|snmpset", "-[cAX] ", is_opaque),
    _option("poetry", r"http-basic\.\S{1,64} \S{1,128} "),
    _option("nmcli|mysqladmin", "password "),
    _phrase("net", rf"net (?:user \S{{1,64}}|use {_SAME_COMMAND}/user:\S{{1,64}}) (?!/){_ARGUMENT}", is_opaque),
    _option("redis|valkey", f"-a{_SPACE}"),
    _option("keygen", "-[NP] "),
    _option("openssl", "-k |-K |-hmac |pass:"),
    _option("secret", "--body |-b "),
    _option("secret|secrets|parameter|secretsmanager", "--value[ =]|--secret-string[ =]", is_opaque),
    _option("rabbitmqctl", r"(?:add_user|change_password|authenticate_user) \S{1,64} "),
    _option("htpasswd", r"-[A-Za-z]{0,4}b[A-Za-z]{0,4} (?:\S{1,128} ){1,2}(?!-)(?=\S{1,128} ?(?:$|[\r\n|;&>]))"),
    _option("smbclient|rpcclient", r"-U ?[^\s%]{1,64}%"),
    _option("vault", "login |unseal ", is_opaque),
    _phrase("z|za", rf"7za? {_SAME_COMMAND} -p{_ARGUMENT}"),
    _phrase("sshpass", rf"sshpass -p ?{_ARGUMENT}"),
    _phrase(
        "curl|http|https|lftp",
        rf"(?:curl|https?(?= )|lftp){_SAME_COMMAND}"
        rf"""[ "'](?:-[a-zA-Z]{{0,4}}u|-[aU]|--(?:proxy-)?user|--auth){_SPACE}?"""
        r"""["']?(?:[^\s:,"']{0,128}[:,]([^\s"']{1,256})|([^\s:"']{12,256}):(?![^\s"']))""",
    ),
    _phrase(
        "echo|printf",
        r"""(?:echo|printf)(?: -n| ["']%s["'])? ["']?(?:\w{1,32}:)?([^"'\n|]{1,256}?)["']? ?\|"""
        r"[^\n|]{0,160}?(?:--password-stdin|--with-token|sudo -S|chpasswd|--stdin|secret (?:set|create|put))",
    ),
    # In lower case the words are also prose, as in "the revision identified by".
    _phrase(
        "identified",
        r"(?i)(?:(?-i:IDENTIFIED)|(?:\b(?:user|role|grant)\b[^;]{1,160}?|['`]\s)identified) "
        rf"(?:with \w{{1,40}} )?(?:by|as) (?:password )?{_STRING}",
    ),
    _phrase("identified", r"IDENTIFIED BY ([\w#$!@]{1,128})", is_opaque),
    _phrase("password", r"(?:PASSWORD|(?i:(?:with|encrypted|login) password)) '([^'\n]{1,256})'"),
    _phrase("machine", r"login \S{1,128}\s{1,20}password (\S{1,256})"),
    _phrase("requirepass|masterauth", rf"(?:requirepass|masterauth) {_ARGUMENT}", is_opaque),
    _phrase("auth", r"AUTH (?:[a-z]{1,32} |PLAIN )?([^\s\"']{6,256})", is_opaque),
    _phrase("connect|pdo", rf"""(?:connect|PDO)\([^\n,()]{{1,160}}, ?["']\w{{1,64}}["'], ?{_STRING}""", is_opaque),
    _phrase("jwt", rf"jwt\.(?:sign|verify|encode|decode)\([^\n()]{{1,160}}?, ?{_STRING}[,)]", is_opaque),
    _phrase("securestring", rf"ConvertTo-SecureString (?:-String )?{_STRING}"),
    _phrase(
        "auth|basicauth|httpbasicauth|setbasicauth|login|authenticate|networkcredential|credentials|getconnection",
        r"(?:[Aa]uth(?:enticate| ?= ?)?|[Ll]ogin|Credentials?|getConnection)\("
        rf"""(?:[^\n,()]{{1,160}}, ?){{1,2}}{_STRING}\)""",
        is_opaque,
    ),
    _phrase(
        "credentials|creds|login|logged|signed",
        r"(?i)(?:credentials|creds|login|logged in|signed in)(?: (?:are|is|as|with|using|were))?:? "
        r"""["'`]?[\w.@-]{1,64}(?::| ?/ ?)([^\s"'`/]{5,127}[^\s"'`/.,;)])(?![\w/])""",
        is_opaque,
    ),
)


def find(text: Text) -> Iterator[Span]:
    return apply(_RULES, text, text.words)
