FROM python:3.12-slim AS build
WORKDIR /build
COPY pyproject.toml README.md LICENSE requirements-dev.txt ./
COPY src src
# The pins that the tests ran against, as constraints: only what the operator needs is installed.
RUN python -m venv /opt/moorline \
 && /opt/moorline/bin/pip install --no-cache-dir --constraint requirements-dev.txt .

FROM python:3.12-slim
COPY --from=build /opt/moorline /opt/moorline
USER 65532:65532
EXPOSE 8080 9443
ENTRYPOINT ["/opt/moorline/bin/moorline"]
CMD ["operator"]
