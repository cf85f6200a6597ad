name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  opensearch:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - run: .ci/run

  elasticsearch:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        version: ["8.19.0", "9.5.2"]
    services:
      engine:
        image: docker.elastic.co/elasticsearch/elasticsearch:${{ matrix.version }}
        env:
          ELASTIC_PASSWORD: only-for-tests
          ES_JAVA_OPTS: -Xms1g -Xmx1g
          discovery.type: single-node
          xpack.security.enabled: "true"
          xpack.security.http.ssl.enabled: "false"
          cluster.routing.allocation.disk.threshold_enabled: "false"
        ports: ["9200:9200"]
        options: >-
          --health-cmd "curl --silent --fail --user elastic:only-for-tests localhost:9200"
          --health-interval 5s --health-retries 60
    env:
      KPINDEX_TEST_URL: http://localhost:9200
      KPINDEX_TEST_PASSWORD: only-for-tests
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - run: make test TESTS="-m servers"
