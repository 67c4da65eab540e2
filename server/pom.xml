<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curia</groupId>
    <artifactId>curia-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>curia-server</artifactId>
  <description>What the servers for Redis's and etcd's clients have in common</description>

  <properties>
    <curia.internal>false</curia.internal>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.curia</groupId>
      <artifactId>curia-replication</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
