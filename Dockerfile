FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/agenttherapy && /opt/agenttherapy/bin/pip install --requirement requirements.txt
COPY . .
# For a cloud's model: bedrock or vertex.
ARG EXTRAS=openai
RUN /opt/agenttherapy/bin/pip install --constraint requirements-dev.txt ".[$EXTRAS]"

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home agenttherapy && install -d -o agenttherapy -m 700 /data
COPY --from=build /opt/agenttherapy /opt/agenttherapy
ENV PATH=/opt/agenttherapy/bin:$PATH \
    AGENT_THERAPY_DATA_DIR=/data \
    AGENT_THERAPY_PUBLIC_URL=http://127.0.0.1:8000
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
CMD ["agenttherapy-server", "serve", "--host", "0.0.0.0"]
