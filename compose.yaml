# See docs/operations.md.
x-nexo-mail: &nexo-mail
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://nexo:${POSTGRES_PASSWORD:?set it in .env}@postgres/nexo
    REDIS_URL: redis://redis/0
    NEXO_MAIL_SECRET_KEY: ${NEXO_MAIL_SECRET_KEY:?set it in .env}
    NEXO_MAIL_TIME_ZONE: ${NEXO_MAIL_TIME_ZONE:-}
  extra_hosts: ["host.docker.internal:host-gateway"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *nexo-mail
    command: [web, --bind, "0.0.0.0:8025"]
    ports: ["127.0.0.1:8025:8025"]
  worker:
    <<: *nexo-mail
    command: [worker]
  beat:
    <<: *nexo-mail
    command: [beat]
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: nexo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=nexo]
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  postgres:
