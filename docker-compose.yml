# Fleetwright and its database. Make the three secrets once, and keep the file with your backups:
# stored cloud credentials cannot be read without FLEETWRIGHT_SECRET_KEY.
#
#   (set -C; umask 077; for name in POSTGRES_PASSWORD FLEETWRIGHT_ADMIN_TOKEN FLEETWRIGHT_SECRET_KEY; do
#     echo "$name=$(openssl rand -base64 32)"; done > .env)
#   docker compose up --wait
name: fleetwright

services:
  fleetwright:
    build: .
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      FLEETWRIGHT_LISTEN: 0.0.0.0:7070
      FLEETWRIGHT_DATABASE_URL: postgres://fleetwright@postgres/fleetwright
      # Apart from the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?see the top of docker-compose.yml}
      FLEETWRIGHT_ADMIN_TOKEN: ${FLEETWRIGHT_ADMIN_TOKEN:?see the top of docker-compose.yml}
      FLEETWRIGHT_SECRET_KEY: ${FLEETWRIGHT_SECRET_KEY:?see the top of docker-compose.yml}
    ports:
      # This is plain HTTP. Put TLS in front before you publish it beyond this machine.
      - 127.0.0.1:7070:7070
    healthcheck:
      test: [CMD, curl, --fail, --silent, --show-error, "http://127.0.0.1:7070/readyz"]
      interval: 5s
      timeout: 3s
      start_period: 30s
    stop_grace_period: 30s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: fleetwright
      POSTGRES_DB: fleetwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of docker-compose.yml}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the temporary server of the first start already answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fleetwright]
      interval: 2s
      timeout: 3s
      retries: 30

volumes:
  database:
