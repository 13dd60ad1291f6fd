<!-- Without this, RocketMQ's client writes a log under the user's home. -->
<configuration>
  <root level="OFF"/>
</configuration>
