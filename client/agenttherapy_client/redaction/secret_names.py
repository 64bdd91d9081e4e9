"""Which variable, field, flag and header names hold secrets, and how sure the name alone makes us."""

import re

from .scanning import split_words, words

# Under a PASSWORD name even a plain word is secret; under a TOKEN name, anything but words; under a HINT, only noise.
NONE, HINT, TOKEN, PASSWORD = range(4)

_OTHER_LANGUAGES = words("""
    kennwort contraseña contrasena senha wachtwoord hasło lösenord şifre пароль 密码 密碼 口令 パスワード 비밀번호
""")
_KEYS_IN_OTHER_LANGUAGES = words("clave chave clé schlüssel jeton токен ключ 密钥 令牌 トークン キー 토큰")
# Every secret name holds one of these.
STEMS = (
    *words("pass pw secret token key auth cred sig sess sid pin psk salt pepper hmac jwt otp licen mnemonic seed"),
    *words("code bearer dsn cvv cvc"),
    *_OTHER_LANGUAGES,
    *_KEYS_IN_OTHER_LANGUAGES,
)

_OWNERS = "admin|app|bind|db|ftp|key|mail|my|mysql|new|pg|proxy|redis|require|root|smtp|sql|store|user"
_PASSWORD = rf"(?:pass(?:word|wort|wd|phrase|code)|pwd|psk|mnemonic|^passe|^(?:{_OWNERS})*(?:pass|pw))$"
_TOKEN = r"(?:secret|token|credentials?|(?:api|access|secret|private|auth|app|master|license)key|sessi?o?n?id)$"
_TOKEN_WORDS = words("bearer creds jwt pat pepper totp passwords secrets")
_HINT_WORDS = words("""
    auth authentication authorization dsn hmac key keys licence license salt seed session sid sig signature tokens
""")
_SHORT_CODES = words("cvc cvv otp pin passcode")
_SECRET_KEYS = words("""
    access account admin aes api app application auth client consumer crypto decryption deploy encrypt encryption
    functions hmac ingest integration jwt licence license master preshared priv private recovery role secret security
    server service session shared sign signing storage stream subscription unseal webhook write
""")
_SECRET_CODES = words("access auth authorization backup device fa invite mfa otp recovery security verification")
_NOT_SECRET = words("""
    backward cache continuation dedup dedupe eos first foreign forward gpg group hash host idempotency issue lock
    lookup multi next object page pagination partition primary pub public publishable range render request routing row
    second shard single site sort sync unexpected unique
""")
_VARIANTS = words("""
    again b base confirm confirmation data dev hash hex live new old plain plaintext prod production raw staging str
    string test text v value
""")
_ABOUT_A_SECRET = words("""
    algorithm arn at checksum class count digest dir endpoint env error expiration expires expiry field file filename
    fingerprint format id ids label len length limit method mode name names path policy prefix ref sha size source
    status thumbprint timeout ttl type uid uri url usage user username uuid var version
""")


def strength(name: str) -> int:
    """How strongly `name` says that its value is secret."""
    if not name.isascii():
        lowered = name.lower()
        if lowered.endswith(tuple(_OTHER_LANGUAGES)):
            return PASSWORD
        if lowered.endswith(tuple(_KEYS_IN_OTHER_LANGUAGES)):
            return HINT
    parts = split_words(name)
    while parts and parts[-1] in _VARIANTS:
        parts.pop()
    if not parts or parts[-1] in _ABOUT_A_SECRET:
        return HINT if parts[-2:] == ["session", "id"] and name.isupper() else NONE
    if last := _of_last_word(parts):
        return last
    # `API_KEY_STRIPE`: the telling word need not come last.
    return HINT if any(_of_last_word(parts[:end]) >= TOKEN for end in range(1, len(parts))) else NONE


def is_phrase(name: str) -> bool:
    """True for names whose secret is several words."""
    return name.lower().endswith(("phrase", "mnemonic"))


def is_chosen_by_people(name: str) -> bool:
    """True for the secrets that people make up as they do passwords, unlike those that a vendor issues."""
    return bool(re.search(r"_SECRET$|(?i:secret_?key|(?:client|jwt|session|app)_?secret)$", name))


def is_short_code(name: str) -> bool:
    """True for names whose secret is a few digits."""
    parts = split_words(name) or [""]
    return parts[-1] in _SHORT_CODES or (parts[-1] == "code" and _of_last_word(parts) > NONE)


def _of_last_word(parts: list[str]) -> int:
    last, qualifier = parts[-1], parts[-2] if len(parts) > 1 else ""
    if last == "pass" and (not qualifier or qualifier in _NOT_SECRET):
        return NONE if qualifier else TOKEN
    if re.search(_PASSWORD, last) or last in _OTHER_LANGUAGES or (qualifier, last) == ("seed", "phrase"):
        return PASSWORD
    if qualifier in _NOT_SECRET:
        return NONE
    if (last in ("key", "keys") and qualifier in _SECRET_KEYS) or (qualifier, last) == ("x", "auth"):
        return TOKEN
    if re.search(_TOKEN, last) or last in _TOKEN_WORDS:
        return TOKEN
    hinted = last in _HINT_WORDS or last in _SHORT_CODES or last in _KEYS_IN_OTHER_LANGUAGES
    return HINT if hinted or (last == "code" and qualifier in _SECRET_CODES) else NONE
