# ./dev package && docker build --file deploy/docker/Dockerfile --tag inkwell dist
FROM debian:12-slim

# Name one if dist holds several.
ARG TARBALL=inkwell-[0-9]*.tar.gz
RUN --mount=type=bind,target=/dist \
    mkdir /opt/inkwell && \
    tar -xzf /dist/$TARBALL -C /opt/inkwell --strip-components=1 && \
    install -d -o 65532 -g 65532 /var/lib/inkwell /run/inkwell

ENV PATH=/opt/inkwell/bin:/usr/bin:/bin \
    INKWELL_DATABASE=/var/lib/inkwell/data.db \
    INKWELL_LISTEN=unix:/run/inkwell/inkwell.sock \
    INKWELL_ADDRESS=unix:/run/inkwell/inkwell.sock
USER 65532:65532
VOLUME ["/var/lib/inkwell", "/run/inkwell"]
HEALTHCHECK --interval=10s --timeout=5s --start-period=1m \
    CMD ["inkwell", "health", "--timeout", "3s"]
ENTRYPOINT ["inkwelld"]
