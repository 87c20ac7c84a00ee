FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /build
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --no-transfer-progress -Dmaven.test.skip package \
    && mkdir /release \
    && tar -xzf target/hindsight-*.tar.gz -C /release --strip-components=1

# Not Alpine: DuckDB's native library needs glibc.
FROM eclipse-temurin:17-jre
COPY --from=build /release /opt/hindsight
# The first start records its classes, which the unprivileged user could not write.
RUN ln -s /opt/hindsight/bin/hindsight /usr/local/bin/hindsight \
    && hindsight --version \
    && useradd --uid 10001 --create-home hindsight \
    && install -d -o hindsight /data
USER hindsight
WORKDIR /data
ENTRYPOINT ["hindsight"]
CMD ["--help"]
