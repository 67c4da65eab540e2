<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.curia.benchmarks</groupId>
    <artifactId>benchmarks</artifactId>
    <version>1</version>
  </parent>
  <artifactId>aeron</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.curia.benchmarks</groupId>
      <artifactId>common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.aeron</groupId>
      <artifactId>aeron-all</artifactId>
      <version>1.47.4</version>
    </dependency>
  </dependencies>
</project>
