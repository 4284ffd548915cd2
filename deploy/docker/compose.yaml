# Two nodes on MySQL and Valkey, published on loopback for deploy/nginx/storey.conf:
#   DB_PASSWORD=… JWT_SECRET=… docker compose up --build
# The password goes into a URL, so use letters and digits.
name: storey

x-node: &node
  build: {context: ../.., dockerfile: deploy/docker/Dockerfile}
  restart: unless-stopped
  stop_grace_period: 40s
  environment:
    STOREY_DB: mysql://storey:${DB_PASSWORD:?choose a password for MySQL}@mysql/storey
    STOREY_REDIS: redis://valkey
    STOREY_JWT_SECRET: ${JWT_SECRET:?choose 32 random bytes or more}
    STOREY_PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:8080}
    # A proxy on the host reaches the nodes from the network's gateway.
    STOREY_TRUSTED_PROXY: 172.29.84.1
  volumes: ["uploads:/data"]
  depends_on:
    mysql: {condition: service_healthy}
    valkey: {condition: service_started}

services:
  first:
    <<: *node
    ports: ["127.0.0.1:8080:8080"]
  second:
    <<: *node
    ports: ["127.0.0.1:8081:8080"]
  mysql:
    image: mysql:8.4
    restart: unless-stopped
    environment:
      MYSQL_DATABASE: storey
      MYSQL_USER: storey
      MYSQL_PASSWORD: ${DB_PASSWORD}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes: ["mysql:/var/lib/mysql"]
    healthcheck:
      test: ["CMD", "mysqladmin", "ping", "--host=127.0.0.1"]
      interval: 2s
      retries: 60
  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: ["valkey-server", "--save", "", "--maxmemory", "256mb", "--maxmemory-policy", "allkeys-lru"]

networks:
  default:
    ipam:
      config: [{subnet: 172.29.84.0/24, gateway: 172.29.84.1}]

volumes:
  mysql:
  uploads:
