<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curia</groupId>
    <artifactId>curia-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>curia-examples</artifactId>
  <description>Small programs that use the libraries; not published</description>

  <dependencies>
    <dependency>
      <groupId>dev.curia</groupId>
      <artifactId>curia-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.curia</groupId>
      <artifactId>curia-replication</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.curia</groupId>
      <artifactId>curia-disk-paxos</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
    </dependency>
  </dependencies>
</project>
