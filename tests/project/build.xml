<?xml version="1.0" encoding="UTF-8"?>
<!-- For ci/build-tools, after Maven has run the tests under JaCoCo. -->
<project name="shop" default="run">
  <target name="run">
    <mkdir dir="build/classes"/>
    <javac srcdir="src/main/java" destdir="build/classes" includeantruntime="false"/>
    <jar destfile="build/shop.jar" basedir="build/classes">
      <manifest><attribute name="Main-Class" value="shop.Till"/></manifest>
    </jar>
    <java jar="build/shop.jar" fork="true" failonerror="true"><arg value="tea"/></java>
  </target>

  <target name="coverage">
    <taskdef resource="org/jacoco/ant/antlib.xml">
      <classpath><fileset dir="/usr/share/java" includes="org.jacoco.*.jar asm-all.jar"/></classpath>
    </taskdef>
    <report>
      <executiondata><file file="jacoco.exec"/></executiondata>
      <structure name="shop"><classfiles><fileset dir="target/classes"/></classfiles></structure>
      <csv destfile="coverage.csv"/>
    </report>
  </target>
</project>
