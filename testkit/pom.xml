<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curia</groupId>
    <artifactId>curia-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>curia-testkit</artifactId>
  <description>A cluster in one thread, for testing a state machine</description>

  <properties>
    <curia.internal>false</curia.internal>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.curia</groupId>
      <artifactId>curia-replication</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
