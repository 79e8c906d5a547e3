<configuration>
  <!-- A node answers the harness on standard output, so logs go to standard error. -->
  <appender name="errors" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss} %level %logger{30}: %msg%n</pattern>
    </encoder>
  </appender>
  <!-- Warns whenever a thread is descheduled for 10 ms, which on a saturated machine is all the time. -->
  <logger name="org.jobrunr.jobs.filters" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="errors"/>
  </root>
</configuration>
