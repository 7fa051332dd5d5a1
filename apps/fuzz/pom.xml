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

  <artifactId>rookery-fuzz</artifactId>
  <description>Jazzer targets for the parsers. They are a module so that Jazzer's agent stays out of other tests.</description>

  <properties>
    <module.name>dev.rookery.fuzz</module.name>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <argLine>-Xmx256m -XX:TieredStopAtLevel=1 -Djazzer.hooks=false</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-cli</artifactId>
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
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <forkCount>1</forkCount>
          <systemPropertyVariables>
            <org.slf4j.simpleLogger.defaultLogLevel>off</org.slf4j.simpleLogger.defaultLogLevel>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- mvn test -Dquick -pl apps/fuzz -am -Dfuzz=10m -Dtest=FramesFuzzTest -->
    <profile>
      <id>fuzz</id>
      <activation>
        <property>
          <name>fuzz</name>
        </property>
      </activation>
      <properties>
        <argLine>-Xmx256m -XX:+UseSerialGC -XX:-OmitStackTraceInFastThrow</argLine>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <environmentVariables>
                <JAZZER_FUZZ>1</JAZZER_FUZZ>
              </environmentVariables>
              <properties>
                <!-- With JUnit's own timer off, Jazzer applies the timeout to each input. -->
                <configurationParameters>
                  junit.jupiter.execution.timeout.mode = disabled
                  junit.jupiter.execution.timeout.default = 20s
                  jazzer.max_duration = ${fuzz}
                  jazzer.instrument = dev.rookery.**,org.yaml.**,org.apache.jute.**,org.apache.ratis.proto.**,io.netty.handler.codec.http.**
                </configurationParameters>
              </properties>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
