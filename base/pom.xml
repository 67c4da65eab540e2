<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curia</groupId>
    <artifactId>curia-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>curia-base</artifactId>
  <description>What Curia's other artifacts share; it has no API</description>
</project>
