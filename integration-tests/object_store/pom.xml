<?xml version="1.0" encoding="UTF-8"?>
<!-- S3A for the Hadoop in PySpark, with the parts of the AWS SDK that it uses in place of the whole bundle. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.ferro</groupId>
  <artifactId>object-store</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <sdk.version>2.29.52</sdk.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-aws</artifactId>
      <version>3.4.2</version>
      <exclusions>
        <exclusion>
          <groupId>software.amazon.awssdk</groupId>
          <artifactId>bundle</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>s3-transfer-manager</artifactId>
      <version>${sdk.version}</version>
    </dependency>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>sts</artifactId>
      <version>${sdk.version}</version>
    </dependency>
  </dependencies>
</project>
