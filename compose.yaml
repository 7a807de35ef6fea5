# Several servers on one PostgreSQL and one volume, behind one port. docs/deploy.md says how to use it.
name: studypath

x-subnet: &subnet 172.29.80.0/24

x-studypath: &studypath
  build:
    context: .
    args:
      EXTRAS: ${STUDYPATH_EXTRAS:-postgres,cluster}
  init: true
  restart: unless-stopped
  volumes: [data:/data]

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    depends_on: [server]
    configs:
      - source: caddy
        target: /etc/caddy/Caddyfile
    ports: ["127.0.0.1:${STUDYPATH_PORT:-8000}:8000"]

  server:
    <<: *studypath
    command: [studypath, serve, --host, 0.0.0.0, --proxy, *subnet]
    deploy:
      replicas: ${STUDYPATH_SERVERS:-2}
    # A server gives its requests ten seconds to finish.
    stop_grace_period: 20s
    depends_on:
      database:
        condition: service_healthy
    environment:
      STUDYPATH_DATABASE: postgresql://studypath@database/studypath
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?Choose a password for the database.}
      STUDYPATH_PUBLIC_URL: ${STUDYPATH_PUBLIC_URL:-http://localhost:${STUDYPATH_PORT:-8000}}
      STUDYPATH_SCHEDULER: ${STUDYPATH_SCHEDULER:-}

  database:
    image: postgres:17
    # A busy server holds up to 50 connections.
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: studypath
      POSTGRES_PASSWORD: *password
    healthcheck:
      # Over TCP, which stays closed while a new database is being set up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=studypath]
      interval: 3s
      retries: 40
    volumes: [database:/var/lib/postgresql/data]

  scheduler:
    <<: *studypath
    profiles: [cluster]
    command: [dask, scheduler, --host, scheduler, --port, "8786", --no-dashboard]
    healthcheck:
      disable: true

  worker:
    <<: *studypath
    profiles: [cluster]
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard]
    deploy:
      replicas: ${STUDYPATH_WORKERS:-2}
    depends_on: [scheduler]
    healthcheck:
      disable: true

configs:
  caddy:
    content: |
      {
        admin off
        servers {
          # An HTTPS proxy on this machine connects through the network's gateway, and may name its clients.
          trusted_proxies static private_ranges
        }
      }
      :8000 {
        reverse_proxy {
          dynamic a server 8000 {
            refresh 5s
          }
          lb_try_duration 30s
        }
      }

networks:
  default:
    ipam:
      config:
        - subnet: *subnet

volumes:
  data:
  database:
