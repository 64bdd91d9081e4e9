import pytest
from django.core.exceptions import ImproperlyConfigured

from agenttherapy.config.environment import Environment, misspelt


def test_only_near_misses_count_as_misspelt():
    others = ("API_KEY", "URL", "HARD_STOP", "PORT", "REDIS_PORT", *map(str.upper, Environment.model_fields))
    assert misspelt(dict.fromkeys(f"AGENT_THERAPY_{name}" for name in others)) == {}
    assert misspelt({"agent_therapy_model": ""}) == {"agent_therapy_model": "AGENT_THERAPY_MODEL"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PUBLIC_URL", "therapy.example.com"),
        ("PUBLIC_URL", "https://example.com/therapy"),
        ("DATABASE_URL", "mysql://app:hunter2@db/app"),
        ("PUBLIC_URL", "http://agent_therapy:8000"),
        ("DATABASE_URL", "postgresql://app:hunter2/x@db/app"),
        ("DATABASE_URL", "postgresql://app:12/hunter2@db/app"),
        ("DATABASE_URL", "postgresql://app:hunter2@db"),
        ("REDIS_URL", "redis://:hunter2#x@cache/0"),
        ("REDIS_URL", "redis://:hunter2@cache/first"),
        ("REDIS_URL", "redis://cache?db=hunter2"),
        ("REDIS_URL", "redis://cache?hunter2=1"),
        ("MODEL_DEADLINE_SECONDS", "inf"),
        ("MODEL_DEADLINE_SECONDS", "nan"),
        ("RETENTION_DAYS", "91"),
        ("TRUSTED_PROXIES", "10.0.0.0/8, proxy"),
        ("SECRET_KEY", "hunter2"),
    ],
)
def test_a_bad_setting_is_named_without_its_value(name, value):
    with pytest.raises(ImproperlyConfigured, match=f"AGENT_THERAPY_{name}") as error:
        Environment.read({f"AGENT_THERAPY_{name}": value})
    assert "hunter2" not in str(error.value)


def test_settings_as_people_type_them():
    typed = {"REGISTRATION": " Closed\r", "SESSIONS_PER_DAY": "", "PUBLIC_URL": "https://Therapy.example.com/"}
    read = Environment.read({f"AGENT_THERAPY_{name}": value for name, value in typed.items()})
    assert (read.registration, read.sessions_per_day, read.public_url.host) == ("closed", 20, "therapy.example.com")


@pytest.mark.parametrize(
    ("name", "typed", "clean"),
    [
        ("PUBLIC_URL", '"HTTPS://therapy.example.com/"', "https://therapy.example.com"),
        ("DATA_DIR", "'/srv/agent therapy'\r", "/srv/agent therapy"),
        ("ANTHROPIC_API_KEY", '" dummy "', "dummy"),
        ("ANTHROPIC_API_KEY", '""', ""),
        ("ANTHROPIC_BASE_URL", "https://gateway.example.com/claude/v1/", "https://gateway.example.com/claude"),
        ("DATABASE_URL", "PostgreSQL://app@db/app", "postgresql://app@db/app"),
        ("REDIS_URL", "'rediss://cache/1?ssl_cert_reqs=required'", "rediss://cache/1?ssl_cert_reqs=required"),
        ("TRUSTED_PROXIES", '"10.0.0.0/8,  ::1,"', "10.0.0.0/8 ::1"),
    ],
)
def test_an_untidy_setting_reads_as_a_clean_one(name, typed, clean):
    assert Environment.read({f"AGENT_THERAPY_{name}": typed}) == Environment.read({f"AGENT_THERAPY_{name}": clean})


def test_quotes_that_belong_to_a_value_stay():
    assert Environment.read({"AGENT_THERAPY_OPERATOR_NAME": '"A" and "B"'}).operator_name == '"A" and "B"'


def test_a_plain_anthropic_key_is_never_used():
    assert Environment.read({"ANTHROPIC_API_KEY": "dummy"}).anthropic_api_key == ""
