<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curia</groupId>
    <artifactId>curia-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>curia-redis</artifactId>
  <description>A Redis-protocol server on the replication library</description>

  <properties>
    <curia.internal>false</curia.internal>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.curia</groupId>
      <artifactId>curia-server</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.curia</groupId>
      <artifactId>curia-lua</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.snksoft</groupId>
      <artifactId>crc</artifactId>
      <version>1.1.0</version>
    </dependency>
    <dependency>
      <groupId>com.ning</groupId>
      <artifactId>compress-lzf</artifactId>
      <version>1.2.1</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
