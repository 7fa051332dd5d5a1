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

  <artifactId>rookery-bft-smart</artifactId>
  <description>The ordered log on BFT-SMaRt.</description>

  <properties>
    <aspectj.version>1.9.27</aspectj.version>
    <unwoven.directory>${project.build.directory}/unwoven</unwoven.directory>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.aspectj</groupId>
      <artifactId>aspectjrt</artifactId>
      <version>${aspectj.version}</version>
    </dependency>
    <!-- Provided, so that only the patched copy in this module's jar reaches a user's classpath. -->
    <dependency>
      <groupId>com.jd.blockchain</groupId>
      <artifactId>bft-smart</artifactId>
      <version>0.0.8.RELEASE</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.rookery</groupId>
      <artifactId>rookery-engine</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>unpack-bft-smart</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>com.jd.blockchain</groupId>
                  <artifactId>bft-smart</artifactId>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${unwoven.directory}</outputDirectory>
              <includes>bftsmart/**/*.class</includes>
              <!-- Among these are the client port and the built-in key pair. -->
              <excludes>**/demo/**,**/netty/**,**/defaultservices/**,**/strategy/**,**/*Test*,**/DefaultRSAKeyLoader*</excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- Runs after javac, and adds the aspects and the patched library to the same directory. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>aspectj-maven-plugin</artifactId>
        <version>1.16.1</version>
        <dependencies>
          <dependency>
            <groupId>org.aspectj</groupId>
            <artifactId>aspectjtools</artifactId>
            <version>${aspectj.version}</version>
          </dependency>
        </dependencies>
        <configuration>
          <complianceLevel>${maven.compiler.release}</complianceLevel>
          <source>${maven.compiler.release}</source>
          <target>${maven.compiler.release}</target>
          <sources>
            <source>
              <basedir>${project.basedir}/src/main/aspect</basedir>
            </source>
          </sources>
          <weaveDirectories>
            <weaveDirectory>${unwoven.directory}</weaveDirectory>
          </weaveDirectories>
          <XnoInline>true</XnoInline>
          <XnotReweavable>true</XnotReweavable>
          <!-- A patch that finds nothing to patch fails the build. Parts of the library are left out on purpose. -->
          <Xlint>adviceDidNotMatch=error,invalidAbsoluteTypeName=error,cantFindType=ignore</Xlint>
        </configuration>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>compile</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The tests see what a user does: the patched copy alone. -->
          <classpathDependencyExcludes>com.jd.blockchain:bft-smart</classpathDependencyExcludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>builddef.lst</exclude>
          </excludes>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
