# The `compose` text of an Application. It needs DB_PASSWORD in `secret_environment`.
services:
  web:
    image: registry.example.com/shop:${TAG:-1.0}
    ports: ["80:8080"]
    depends_on: [db]
    environment:
      DATABASE_URL: postgres://shop:${DB_PASSWORD:?}@db/shop
    deploy:
      replicas: 2
      resources:
        limits: { cpus: "0.5", memory: 256M }
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://localhost:8080/"]
      interval: 10s
      start_period: 30s

  db:
    image: postgres:17
    environment:
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: ${DB_PASSWORD:?}
      # A new disk is not empty: it has lost+found.
      PGDATA: /data/postgres
    volumes: ["orders:/data"]
    shm_size: 128m

volumes:
  orders:
    x-fleetwright:
      size_gib: 50
