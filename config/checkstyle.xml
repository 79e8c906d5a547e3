<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
        "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Likely faults only. Layout belongs to the formatter, so nothing here looks at white space or line length. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>
  <module name="SuppressWarningsFilter"/>

  <module name="TreeWalker">
    <!-- Allows @SuppressWarnings("checkstyle:RuleName"). -->
    <module name="SuppressWarningsHolder"/>

    <module name="CovariantEquals"/>
    <module name="DefaultComesLast"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="NeedBraces"/>
    <module name="NoFinalizer"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="StringLiteralEquality"/>
    <module name="UnusedLocalVariable"/>
    <module name="UpperEll"/>
    <module name="EmptyCatchBlock">
      <property name="exceptionVariableName" value="expected|ignored"/>
    </module>

    <module name="AvoidStarImport"/>
    <module name="OuterTypeFilename"/>
    <module name="PackageDeclaration"/>
    <module name="IllegalImport">
      <!-- Shaded copies, Jackson 2 and other nullness annotations all compile, and then quietly do nothing. -->
      <property name="illegalPkgs"
                value="sun, org.testcontainers.shaded, com.fasterxml.jackson.databind, org.jetbrains.annotations"/>
      <property name="illegalClasses"
                value="jakarta.annotation.Nullable, org.springframework.lang.Nullable, org.junit.Test,
                       org.junit.jupiter.api.Disabled"/>
    </module>
    <module name="TodoComment">
      <property name="format" value="\b(TODO|FIXME)\b"/>
    </module>
  </module>
</module>
