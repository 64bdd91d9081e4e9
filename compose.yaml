# Put POSTGRES_PASSWORD and any AGENT_THERAPY_* settings in .env. See docs/deployment.md.
name: agenttherapy

x-app: &app
  build: {context: ., args: {EXTRAS: "${EXTRAS:-openai}"}}
  env_file: .env
  environment:
    AGENT_THERAPY_DATABASE_URL: postgresql://agenttherapy:${POSTGRES_PASSWORD:?put it in .env}@postgres/agenttherapy
    AGENT_THERAPY_REDIS_URL: redis://redis/0
  # Shared and kept, for the journal that redoes erasures after a restore.
  volumes: ["data:/data"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  init: true
  restart: unless-stopped
  stop_grace_period: 35s

services:
  server:
    <<: *app
    command: [agenttherapy-server, serve, --host, 0.0.0.0, --workers, "2"]
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *app
    command: [celery, -A, agenttherapy.celery, worker, --concurrency, "2"]
    healthcheck: {disable: true}

  beat:
    <<: *app
    command: [celery, -A, agenttherapy.celery, beat]
    healthcheck: {disable: true}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: agenttherapy
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, agenttherapy]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  postgres:
