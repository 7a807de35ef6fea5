# docs/deploy.md says how to use this image.
FROM python:3.11-slim AS build
# Any of cluster, media, music, neural and postgres, with commas between.
ARG EXTRAS=postgres
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN python -m venv --without-pip /opt/studypath \
    && python -m pip --python /opt/studypath/bin/python install --no-cache-dir ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.11-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --uid 10001 studypath \
    && install -d -o studypath -g studypath /data
COPY --from=build /opt/studypath /opt/studypath
# Downloaded models outlast a container. Compiled kernels are each container's own, since it may get another processor.
ENV PATH=/opt/studypath/bin:$PATH \
    STUDYPATH_WORKSPACE=/data/workspace \
    XDG_CACHE_HOME=/data/cache \
    NUMBA_CACHE_DIR=/home/studypath/kernels
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=120s CMD ["python", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/api/v1/health'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["studypath", "serve", "--host", "0.0.0.0"]
