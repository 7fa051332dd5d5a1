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

  <artifactId>rookery-partitioning</artifactId>
  <description>Atomic multicast, execution across partitions, and the location oracle.</description>

  <properties>
    <module.name>dev.rookery.partitioning</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-graph</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-raft</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-rocksdb</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-bft-smart</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-test-support</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Also under -Dmaven.test.skip, since Maven resolves test dependencies all the same. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
