FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY indexer indexer
COPY workers workers
COPY mappings mappings
RUN python -m venv /opt/kpindex \
    && /opt/kpindex/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/kpindex /opt/kpindex
ENV PATH=/opt/kpindex/bin:$PATH
RUN useradd --create-home kpindex
USER kpindex
ENTRYPOINT ["kpindex"]
CMD ["run"]
