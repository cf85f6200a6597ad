# Put ELASTIC_PASSWORD and KPINDEX_TOKEN in .env first: see docs/operations.md.
x-environment: &environment
  KPINDEX_URL: http://elasticsearch:9200
  KPINDEX_PASSWORD: ${ELASTIC_PASSWORD:?set ELASTIC_PASSWORD in .env}
  KPINDEX_BROKER: redis://redis:6379/0

x-kpindex: &kpindex
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 45s
  environment: *environment
  depends_on:
    elasticsearch: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.5.2
    restart: unless-stopped
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set ELASTIC_PASSWORD in .env}
      ES_JAVA_OPTS: -Xms2g -Xmx2g
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
      # Percentages would make a large, nearly full disk read-only.
      cluster.routing.allocation.disk.watermark.low: 3gb
      cluster.routing.allocation.disk.watermark.high: 2gb
      cluster.routing.allocation.disk.watermark.flood_stage: 1gb
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    healthcheck:
      test:
        - CMD-SHELL
        - echo "user=elastic:$$ELASTIC_PASSWORD" | curl --config - --silent --fail localhost:9200/_cluster/health
      interval: 5s
      retries: 60

  # It holds nothing that matters, so it has no volume, and no port either.
  redis:
    image: redis:8.8
    restart: unless-stopped
    command: ["redis-server", "--save", ""]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s

  watcher:
    <<: *kpindex
    command: ["run", "--concurrency=0", "--metrics=0.0.0.0:9464"]
    ports: ["127.0.0.1:9464:9464"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://localhost:9464')"]

  worker:
    <<: *kpindex
    command: ["worker", "--concurrency=2"]

  # Containers do not see each other's claims on a GPU, so run one of these for each GPU.
  gpu-worker:
    <<: *kpindex
    profiles: [gpu]
    build:
      context: .
      args:
        TORCH_BUILD: ${TORCH_BUILD:-cu130}
    command: ["worker", "--queue=analyse", "--concurrency=1"]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  web:
    <<: *kpindex
    command: ["serve", "--host=0.0.0.0"]
    environment:
      <<: *environment
      KPINDEX_TOKEN: ${KPINDEX_TOKEN:?set KPINDEX_TOKEN in .env}
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://localhost:8000/healthz')"]

volumes:
  elasticsearch:
