# From the project's root, after `mvn -Prelease -Dquick -DskipTests package`:
#   docker build -f deploy/Dockerfile -t rookery .
FROM eclipse-temurin:17-jre
ADD apps/cli/target/rookery-*.tar.gz /opt/
RUN mv /opt/rookery-* /opt/rookery && install -d -o 10001 -g 10001 /var/lib/rookery
ENV PATH=/opt/rookery/bin:$PATH ROOKERY_JAVA_OPTS=-XX:MaxRAMPercentage=60
USER 10001:10001
ENTRYPOINT ["rookery"]
CMD ["--help"]
