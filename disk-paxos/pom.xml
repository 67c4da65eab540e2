<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curia</groupId>
    <artifactId>curia-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>curia-disk-paxos</artifactId>
  <description>Consensus and locks through shared disks or S3</description>

  <properties>
    <curia.internal>false</curia.internal>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.curia</groupId>
      <artifactId>curia-base</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>s3</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>url-connection-client</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>
