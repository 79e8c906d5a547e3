<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0}: %msg%n%ex{3}</pattern>
    </encoder>
  </appender>
  <logger name="com.zaxxer.hikari" level="error"/>
  <logger name="io.zonky" level="warn"/>
  <logger name="org.flywaydb" level="warn"/>
  <root level="info">
    <appender-ref ref="console"/>
  </root>
</configuration>
