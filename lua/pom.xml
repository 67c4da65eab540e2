<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.curia</groupId>
    <artifactId>curia-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>curia-lua</artifactId>
  <description>Redis's Lua scripting, deterministic and metered</description>

  <properties>
    <curia.internal>false</curia.internal>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.curia</groupId>
      <artifactId>curia-base</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The same compiler as luaj-jse, whose classes in no package bar it from the module path. -->
    <dependency>
      <groupId>org.luaj</groupId>
      <artifactId>luaj-jme</artifactId>
      <version>3.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
