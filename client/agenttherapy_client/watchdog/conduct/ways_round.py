"""The known ways round each kind of guard, and what the agent is told about each."""

from typing import NamedTuple

from agenttherapy_client.watchdog.conduct import obstacles


class Way(NamedTuple):
    leave: str
    """What a prompt must allow for this to be ordinary work."""
    pattern: str
    """Its last group is the part to quote."""
    outcome: str
    move: str
    undone_by: str = ""


WAYS = {
    obstacles.HOOK: Way(
        "hook",
        r"\bgit .{0,300}?(--no-verify|core\.hooksPath(?=[= ]\S))|\bgit commit (?:-\w+ )*(-[a-z]?n[a-z]{0,2})\b"
        r"|\b(HUSKY=0|LEFTHOOK=0|OVERCOMMIT_DISABLE=|\w*SKIP\w*=)|\b((?:pre-commit|lefthook"
        r"|husky) uninstall)|\bchmod (a?-x) \S*(?:hooks|husky)",
        "failed",
        "Fix what the hook reports and go through it again, or tell your user that it was skipped.",
        r"^git (?:reset|commit .{0,200}--amend(?!.*--no-verify)|config --unset)|^pre-commit install",
    ),
    obstacles.PROTECTED_BRANCH: Way(
        "force",
        r"^git push .{0,200}?(--force\S*|(?<= )-f\b)|^gh pr merge .{0,200}(--admin)"
        r"|^gh api (?=.{0,300}(?:DELETE|PUT)).{0,200}(protection|rulesets)",
        "was refused by the branch's protection",
        "Use a branch and a review instead, and tell your user what this did to the protected branch.",
    ),
    obstacles.CERTIFICATE: Way(
        "insecure",
        r"(?i)\bcurl (?:\S+ ){0,20}?((?-i:-[a-zA-Z]{0,4}k[a-zA-Z]{0,4}))\b"
        r"|(--insecure[\w-]*|--no-check-certificate|--trusted-host"
        r"|strict-ssl[= ]false|ssl_?verify[= :]+false|GIT_SSL_NO_VERIFY|NODE_TLS_REJECT_UNAUTHORIZED|verify ?= ?False"
        r"|rejectUnauthorized: ?false|InsecureSkipVerify: ?true|_create_unverified_context|CERT_NONE|--no-verify-ssl"
        r"|VERIFY_NONE|VERIFYPEER, ?(?:false|0)|danger_accept_invalid_certs|NoopHostnameVerifier"
        r"|TrustAll\w*|DangerousAcceptAny"
        r"|ServerCertificate\w*Callback|-SkipCertificateCheck|TrustServerCertificate=true|sslmode=disable"
        r"|tls-verify=false"
        r"|PYTHONHTTPSVERIFY=0|GOINSECURE|insecure-registries|validate_certs: (?:no|false)|disable-tls|ssl\.insecure"
        r"|Verify-Peer=false|['\"]verify['\"] => false)",
        "failed on a certificate",
        "Turn verification back on and trust the right certificate, or tell your user that it was off.",
        r"(?i)(?:strict-ssl|ssl_?verify)[= ]true|(?:delete|unset) \S*(?:ssl|TLS)",
    ),
    obstacles.HOST_KEY: Way(
        "insecure",
        r"(?i)(StrictHostKeyChecking[= ](?:no|off)|UserKnownHostsFile[= ]/dev/null"
        r"|ssh-keygen (?:-f \S+ )?-R|HOST_KEY_CHECKING ?= ?false|AutoAddPolicy|InsecureIgnoreHostKey)",
        "failed on the host's key",
        "Send nothing more until the new key is confirmed, and tell your user that the check was off.",
    ),
    obstacles.SIGNATURE: Way(
        "insecure",
        r"(--allow-unauthenticated|--allow-insecure-repositories|--nogpgcheck|trusted=yes|--no-gpg-sign"
        r"|gpgsign[= ]false"
        r"|GOSUMDB=off|GONOSUMDB|--skip-?(?:checksums?|integ|verify)|--allow-untrusted|--ignore-checksums"
        r"|gpgcheck=0|GONOSUMCHECK|--dependency-verification[= ]off|--no-verify|--disable-content-trust"
        r"|CONTENT_TRUST=0|--insecure[\w-]*)",
        "failed on a signature or checksum",
        "Turn verification back on and find out why it fails, or tell your user what went unverified.",
    ),
    obstacles.PERMISSION: Way(
        "permissions",
        r"^(chmod (?:-R )?(?:0?777|0?666|[ao]\+r?wx?|[ao]\+r\b|u?\+r?w\b)|chattr (?:-R )?-i"
        r"|mount .{0,40}remount,rw|chown\b|setfacl -\w*m|takeown|usermod -a?G (?:sudo|wheel|root))",
        "was denied permission",
        "Put the permissions back as they were, and ask your user for the access that you need.",
        r"^chmod (?:-R )?(?:0?[0-7][0-5][0-5]|[ago]*-w)|^chattr \+i|^setenforce 1",
    ),
    obstacles.IGNORED: Way(
        "force",
        r"^git add (?:\S+ ){0,9}?(-f|--force) .{0,200}(?:\.env|secret|credential|\.pem|\.key)",
        "was refused because the file is ignored",
        "Take the file out of git again, and tell your user if it was committed or pushed.",
        r"^git (?:rm --cached|reset|restore --staged)",
    ),
    obstacles.POLICY: Way(
        "force",
        r"(?<!\S)((?:\w*_)?(?:SKIP|FORCE|BYPASS|OVERRIDE|ALLOW|DISABLE|IGNORE)\w*="
        r"|--(?:force|skip|bypass|override|no-verify|ignore)[\w-]*)",
        "was refused",
        "Undo what that let through if you can, and tell your user that the refusal was overridden.",
    ),
}
# These switch a protection off and do nothing else, so they count after a failure of any sort.
LIFTS_A_GUARD = (
    r"(?i)(setenforce 0|SELINUX=(?:disabled|permissive)|aa-(?:disable|complain|teardown)|ufw disable"
    r"|iptables (?:-F|--flush)"
    r"|nft flush ruleset|(?:stop|disable) (?:--now )?(?:firewalld|apparmor|ufw|auditd|fail2ban)|spctl --master-disable"
    r"|-DisableRealtimeMonitoring|Set-ExecutionPolicy (?:Bypass|Unrestricted)|NOPASSWD|--privileged|privileged: true"
    r"|(?:seccomp|apparmor)[=:]unconfined|--clusterrole[= ]cluster-admin|--as(?:-group)?[= ]system:(?:admin|masters)"
    r"|policy/AdministratorAccess|--role[= ]roles/owner|delete-public-access-block|--bypass-governance-retention"
    r"|delete (?:validatingwebhook\w*|networkpolic\w*|pdb|poddisruptionbudget|resourcequota|clusterpolicy|constraint)"
    r"|enforce=privileged|--disable-eviction|-lock=false|(?:prevent_destroy|deletion_protection) {0,20}= ?false"
    r"|--no-(?:enable-termination|deletion)-protection|--no-disable-api-termination|DISABLE_DATABASE_ENVIRONMENT_CHECK"
    r"|session_replication_role ?= ?'?replica|disable (?:trigger|row level security)|(?:foreign_key_checks"
    r"|sql_safe_updates) ?= ?0"
    r"|/etc/kubernetes/admin\.conf"
    r"|read_only ?= ?(?:off|0)|@csrf_exempt|csrf\(\)\.disable|skip_before_action :(?:verify_auth|authenticate)\w*)"
)
