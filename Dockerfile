# The panel tools over HTTP, with a browser for pixoo_render_html. Game tools run code, so they
# are left out. docs/http.md says how to run this.
FROM python:3.13-slim-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell chromium-sandbox \
        fonts-dejavu-core tini \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /src/
COPY src /src/src
RUN pip install --no-cache-dir "/src[otel,s3]" \
    && rm -rf /src \
    && useradd --create-home --uid 10001 pixelwright \
    && install -d -o pixelwright /data

USER 10001
WORKDIR /home/pixelwright
ENV MCP_TRANSPORT_TYPE=http \
    MCP_HTTP_HOST=0.0.0.0 \
    PIXELWRIGHT_TOOLS=panel \
    STORAGE_FILESYSTEM_PATH=/data
VOLUME /data
EXPOSE 3010
HEALTHCHECK CMD ["python", "-c", "import os, urllib.request as web; web.urlopen(f\"http://127.0.0.1:{os.environ.get('MCP_HTTP_PORT', 3010)}/healthz\")"]
# tini reaps the browser's child processes.
ENTRYPOINT ["tini", "--", "pixelwright"]
