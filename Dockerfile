ARG PYTHON_VERSION=3.11

# This stage has compilers, for any dependency with no wheel for the processor or the Python.
FROM python:${PYTHON_VERSION} AS build
# cpu, or a CUDA build such as cu130. The default wheel would bring gigabytes of CUDA libraries.
ARG TORCH_BUILD=cpu
ENV PATH=/opt/kpindex/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY constraints.txt ./
RUN python -m venv /opt/kpindex \
    && pip install --constraint constraints.txt --no-deps \
        --index-url "https://download.pytorch.org/whl/${TORCH_BUILD}" torch
COPY pyproject.toml README.md ./
COPY indexer indexer
COPY workers workers
COPY mappings mappings
RUN pip install --constraint constraints.txt .

FROM python:${PYTHON_VERSION}-slim
COPY --from=build /opt/kpindex /opt/kpindex
ENV PATH=/opt/kpindex/bin:$PATH
RUN useradd --create-home kpindex
USER kpindex
ENTRYPOINT ["kpindex"]
CMD ["run"]
