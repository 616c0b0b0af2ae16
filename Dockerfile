FROM python:3.13-slim-trixie AS build
RUN apt-get update && apt-get install --yes --no-install-recommends tini
WORKDIR /build
COPY pyproject.toml README.md LICENSE requirements-dev.txt ./
COPY src src
# The pins that the tests ran against, as constraints: only what the operator needs is installed.
RUN python -m venv /opt/moorline \
 && /opt/moorline/bin/pip install --no-cache-dir --no-compile --constraint requirements-dev.txt . \
 && /opt/moorline/bin/pip uninstall --yes pip \
 && cp /usr/bin/tini /opt/moorline/bin/

FROM python:3.13-slim-trixie
# The release workflow adds the source, the version and the revision.
LABEL org.opencontainers.image.title="Moorline" \
      org.opencontainers.image.description="Keeps Kubernetes Services the way they were declared" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /opt/moorline /opt/moorline
# A pod cannot save bytecode on its read-only root, and the base image has none for the standard library.
RUN python -m compileall -q -j 0 --invalidation-mode unchecked-hash -x '/(test|idlelib|turtledemo|site-packages)/' \
      "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" -f \
 && python -m compileall -q -j 0 --invalidation-mode unchecked-hash /opt/moorline/lib
ENV PATH=/opt/moorline/bin:$PATH
USER 65532:65532
EXPOSE 8080 9443
# Process 1 ignores a signal that it has no handler for, so without tini a SIGTERM during start-up would be lost.
ENTRYPOINT ["/opt/moorline/bin/tini", "--", "/opt/moorline/bin/moorline"]
CMD ["operator"]
