<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.rookery</groupId>
    <artifactId>rookery-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>rookery-testkit</artifactId>
  <description>A seeded simulator for testing services under faults.</description>

  <properties>
    <module.name>dev.rookery.testkit</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-partitioning</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-balanced</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>
