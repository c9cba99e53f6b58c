FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --locked --release --bin fleetwright \
    && cp target/release/fleetwright /fleetwright

FROM debian:bookworm-slim
# The certificates verify the clouds' APIs, tzdata names time zones, and curl runs the health check.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin fleetwright
COPY --from=build /fleetwright /usr/local/bin/fleetwright
COPY LICENSE /usr/share/doc/fleetwright/LICENSE

# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
# The image holds no PostgreSQL: set FLEETWRIGHT_DATABASE_URL.
ENV FLEETWRIGHT_LISTEN=0.0.0.0:7070
EXPOSE 7070
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s \
    CMD ["curl", "--fail", "--silent", "--show-error", "http://127.0.0.1:7070/readyz"]
ENTRYPOINT ["fleetwright"]
CMD ["serve"]
