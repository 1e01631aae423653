<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of one of Debezium's connectors. Nothing is built: ./dev only fetches these. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>walberg</groupId>
  <artifactId>connector</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-${database}</artifactId>
      <version>${debezium.version}</version>
    </dependency>
  </dependencies>
</project>
