# After `mvn package`, from the root of the checkout:
#
#   docker build -f deploy/Dockerfile -t curia cli/target
FROM eclipse-temurin:25-jre

ADD curia-*.tar.gz /opt/
# The first run makes the class-data archive, which the user below could not write.
RUN mv /opt/curia-* /opt/curia \
 && ln -s /opt/curia/bin/curia /usr/local/bin/curia \
 && curia --version \
 && install -d -o 10001 -g 10001 -m 700 /var/lib/curia

USER 10001:10001
ENV CURIA_DATA=/var/lib/curia/data CURIA_JAVA_OPTS=-XX:MaxRAMPercentage=60
VOLUME /var/lib/curia
# Clients of Redis, or with CURIA_API=etcd of etcd; peers; metrics.
EXPOSE 6379 2379 7379 9379
ENTRYPOINT ["curia"]
CMD ["server"]
