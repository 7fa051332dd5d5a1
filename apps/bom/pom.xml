<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, so that it fixes no versions but Rookery's own. -->
  <groupId>dev.rookery</groupId>
  <artifactId>rookery-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The versions of Rookery's artifacts.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-scheduling</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-bft-smart</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-raft</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-weaving</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-graph</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-partitioning</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-balanced</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-volery</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-apps</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.rookery</groupId>
        <artifactId>rookery-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- So that `mvn spotless:apply` at the root passes this module. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
