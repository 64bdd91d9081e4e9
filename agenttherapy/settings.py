"""Django's settings, derived from the AGENT_THERAPY_* variables in config/environment.py."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF

from agenttherapy.config.environment import CHECKOUT, IN_CHECKOUT, Environment, prepare_data_dir

_env = Environment.read()
_assets = CHECKOUT if IN_CHECKOUT else Path(__file__).parent

DATA_DIR, _generated_key = prepare_data_dir(_env.data_dir)
SECRET_KEY_IS_SET = _env.secret_key is not None
SECRET_KEY = _env.secret_key or _generated_key
DEBUG = False

# The service's own settings
REGISTRATION_OPEN = _env.registration == "open"
REGISTRATIONS_PER_HOUR = _env.registrations_per_hour
REQUESTS_PER_MINUTE = _env.requests_per_minute
SESSIONS_PER_DAY = _env.sessions_per_day
RETENTION_DAYS = _env.retention_days
OPERATOR_NAME = _env.operator_name
OPERATOR_CONTACT = _env.operator_contact
DATA_LOCATION = _env.data_location
METRICS_TOKEN = _env.metrics_token
MODEL_PROVIDER = _env.provider()
MODEL = _env.model
MODEL_CHECK = _env.model_check == "on"
MODEL_DEADLINE_SECONDS = _env.model_deadline_seconds
MODEL_CONCURRENCY = _env.model_concurrency
MODEL_CALLS_PER_DAY = _env.model_calls_per_day
MODEL_AND_WEBHOOKS_FOR = _env.model_and_webhooks_for
WEBHOOK_URL = str(_env.webhook_url or "")
WEBHOOK_SECRET = _env.webhook_secret
WEBHOOKS_PER_HOUR = _env.webhooks_per_hour
URGENT_WEBHOOKS_PER_HOUR = _env.urgent_webhooks_per_hour

# Addresses. With no public address, `serve` fills in the loopback one that it listens on.
PUBLIC_URL_IS_SET = _env.public_url is not None
PUBLIC_URL = str(_env.public_url or "http://127.0.0.1:8000").rstrip("/")
LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ALLOWED_HOSTS = [*LOOPBACK_HOSTS, str(_env.public_url.host)] if _env.public_url else LOOPBACK_HOSTS
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if _env.public_url else []
TRUSTED_PROXIES = _env.trusted_proxies
BEHIND_TLS = PUBLIC_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_TLS
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_TLS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = BEHIND_TLS
APPEND_SLASH = False

INSTALLED_APPS = [
    "agenttherapy",
    "counselling",
    "accounts",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "servestatic",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "agenttherapy.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {
                "pages": "agenttherapy.web.template_tags",
                "navigation": "agenttherapy.portal.navigation",
                "my_key": "agenttherapy.site.my_key.holder",
            },
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
SERVESTATIC_USE_FINDERS = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {"default-src": [SELF], "base-uri": [NONE], "form-action": [SELF], "frame-ancestors": [NONE]}
}
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "UNAUTHENTICATED_USER": None,
}

# Staff accounts
LOGIN_URL = "portal:sign_in"
SESSION_COOKIE_AGE = 12 * 3600
CSRF_FAILURE_VIEW = "agenttherapy.web.error_pages.stale_form"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# By name and address together, so that a stranger cannot lock an operator out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_CALLABLE = "agenttherapy.web.error_pages.locked_out"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False

# Single sign-on. Without an issuer, allauth is never imported.
OIDC_ISSUER = str(_env.oidc_issuer or "").rstrip("/")
OIDC_ROLES_CLAIM = _env.oidc_roles_claim
OIDC_OPERATORS = _env.oidc_operators
OIDC_REVIEWERS = _env.oidc_reviewers
if OIDC_ISSUER:
    INSTALLED_APPS += [
        "allauth",
        "allauth.account",
        "allauth.socialaccount",
        "allauth.socialaccount.providers.openid_connect",
    ]
    MIDDLEWARE.append("allauth.account.middleware.AccountMiddleware")
    ACCOUNT_DEFAULT_HTTP_PROTOCOL = "https" if BEHIND_TLS else "http"
    SOCIALACCOUNT_ADAPTER = "agenttherapy.sso.adapter.StaffAdapter"
    _scopes = list(dict.fromkeys(["openid", *_env.oidc_scopes.replace(",", " ").split()]))
    _provider = {
        "provider_id": "sso",
        "client_id": _env.oidc_client_id,
        "secret": _env.oidc_client_secret,
        "settings": {"server_url": OIDC_ISSUER, "oauth_pkce_enabled": True, "scope": _scopes},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider]}}

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_I18N = False

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, dict[str, Any]]
if _env.database_url:
    DATABASES = {"default": environ.Env.db_url_config(_env.database_url, engine="agenttherapy.server.postgresql")}
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 2,
        # These end a query whose server has vanished from the network.
        "keepalives_idle": 5,
        "keepalives_interval": 1,
        "tcp_user_timeout": 10_000,
        **DATABASES["default"].get("OPTIONS", {}),
        # No pauses that grow during an outage: the next request tries again.
        "pool": {"min_size": 1, "max_size": _env.database_pool_size, "timeout": 1, "reconnect_timeout": 0.5},
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "agenttherapy.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 15,
                # secure_delete overwrites erased text, which would otherwise stay readable in the file.
                # FULL, and on macOS fullfsync, put a commit on the disk before its reply goes out.
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON"
                ),
            },
        }
    }

REDIS_URL = CELERY_BROKER_URL = _env.redis_url
CACHES: dict[str, dict[str, Any]] = {
    # Beyond MAX_ENTRIES the cache drops live counters.
    "local": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100_000}}
}
CACHES["default"] = (
    {"BACKEND": "agenttherapy.server.rate_counters.SharedCounters", "LOCATION": REDIS_URL}
    if REDIS_URL
    else CACHES["local"]
)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "agenttherapy.telemetry.logs.TextFreeFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{name: {"level": _env.log_level.upper()} for name in ("agenttherapy", "counselling", "accounts")},
        "django": {"handlers": [], "level": "ERROR"},
        # Our own line for each request has its status; Django's adds something only with an exception.
        "django.request": {"filters": [lambda record: bool(record.exc_info)]},
        # These quote what callers sent.
        **{name: {"level": "CRITICAL"} for name in ("mcp", "anthropic", "openai", "axes", "django.security")},
    },
}
